% -- A work-item's next `count` aligned vectors of a row. They lie a team's vectors apart.
% local vector = known("vector")
% local V, count = "float" .. vector, batch * 4 // vector
% prelude(function()
typedef struct {
  int start;      // The address of the row.
  int first, end; // Places in it: of this work-item's first vector, and past the last of any.
  bool active;    // False for the work-items that only fill up the last group.
} row_share;
typedef ${V} row_batch[${count}];

% -- Past the end it loads the last vector again, since a branch would make each load wait for the one before.
KILN_INLINE void load_batch(KILN_PARAMS, row_share mine, int from, ${V} *batch) {
#pragma unroll
  for (int k = 0, at = from; k < ${count}; k++, at += args.team * ${vector})
    batch[k] = args.src.LoadAligned<${V}>(mine.start + min(at, mine.end - ${vector}));
}

KILN_INLINE fold_state fold_batch(KILN_PARAMS, row_share mine, int from, const ${V} *batch) {
  fold_piece p = PIECE_EMPTY;
  int taken = 0;
% if surveys then
#pragma unroll
  for (int k = 0, at = from; k < ${count}; k++, at += args.team * ${vector}) if (at < mine.end) {
%   for lane = 0, vector - 1 do
    p = piece_survey(p, batch[k].s${lane});
%   end
  }
% end
#pragma unroll
  for (int k = 0, at = from; k < ${count}; k++, at += args.team * ${vector}) if (at < mine.end) {
% for lane = 0, vector - 1 do
    p = piece_take(KILN_ARGS, p, batch[k].s${lane}, at + ${lane});
% end
    taken += ${vector};
  }
  return piece_state(p, taken);
}

% if normalizes then
KILN_INLINE void normalize_batch(KILN_PARAMS, row_share mine, int from, const ${V} *batch, fold_state a, float factor) {
#pragma unroll
  for (int k = 0, at = from; k < ${count}; k++, at += args.team * ${vector}) if (at < mine.end && mine.active) {
    ${V} x;
%   for lane = 0, vector - 1 do
    x.s${lane} = fold_apply(a, factor, batch[k].s${lane});
%   end
%   if params.affine then
    if (args.scale.Present()) x *= args.whole_vectors ? args.scale.LoadAligned<${V}>(at) : args.scale.Load<${V}>(at);
%   end
%   if params.biased then
    if (args.bias.Present()) x += args.whole_vectors ? args.bias.LoadAligned<${V}>(at) : args.bias.Load<${V}>(at);
%   end
    store_vector(KILN_ARGS, x, mine.start + at);
  }
}
% end
% end)
