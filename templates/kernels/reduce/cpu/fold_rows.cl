% -- Folds a work-item's rows of a strip into its states.
% prelude(function()
% -- Where rows are stacked, a position counts elements, and is divided in the end.
#define POSITION(row, c) (args.stack > 1 ? LANE_NUMBERS + (row) * args.pitch + (c) : (int16)(row))

KILN_INLINE fold_state fold_batch(KILN_PARAMS, strip_share mine, int row, int c) {
  fold_vector x[${batch}];
#pragma unroll
  for (int k = 0; k < ${batch}; k++) {
    const int at = mine.base + (row + k) * args.pitch + c;
    x[k] = args.src.Load<float16>(at);
    FETCH(args.src.GetPtr() + at + args.ahead);
  }
% if surveys then
  fold_piece p = PIECE_EMPTY;
#pragma unroll
  for (int k = 0; k < ${batch}; k++) p = piece_survey(p, x[k]);
#pragma unroll
  for (int k = 0; k < ${batch}; k++) p = piece_add(p, x[k]);
  return piece_state(p, ${batch});
% else
  fold_state a = FOLD_AT(x[0], POSITION(row, c));
#pragma unroll
  for (int k = 1; k < ${batch}; k++) a = fold_merge(a, FOLD_AT(x[k], POSITION(row + k, c)));
  return a;
% end
}

% -- A row that may be short, or may end the tensor.
KILN_INLINE fold_state fold_one(KILN_PARAMS, strip_share mine, int row, int c) {
  const int at = mine.base + row * args.pitch + c;
  fold_state a = FOLD_AT(load_src(KILN_ARGS, at), POSITION(row, c));
  const int count = args.size - row * args.pitch - mine.left - c;
  if (count < 16) {
% for _, field in ipairs(fields) do
    a.${field} = LANE_NUMBERS < count ? a.${field} : FOLD_EMPTY.${field};
% end
  }
  return a;
}

KILN_INLINE void fold_rows(KILN_PARAMS, strip_share mine, int row, int end, strip_states *states) {
  const int whole = min(end, mine.matrix + 1 < args.outer ? args.whole_rows : args.safe_rows);
  for (; row + ${batch} <= whole; row += ${batch})
    for (int c = 0; c < mine.columns; c += 16)
      put_state(states, c, fold_merge(get_state(states, c), fold_batch(KILN_ARGS, mine, row, c)));
  for (; row < end; row++)
    for (int c = 0; c < min(mine.columns, args.size - row * args.pitch); c += 16)
      put_state(states, c, fold_merge(get_state(states, c), fold_one(KILN_ARGS, mine, row, c)));
}

% -- A long run is folded in pieces: a float stops growing after 2^24 equal terms.
KILN_INLINE void fold_strip(KILN_PARAMS, strip_share mine, strip_states *states) {
  strip_states earlier;
  for (int row = mine.first; row < mine.end; row += ${1024 * batch}) {
    for (int c = 0; row > mine.first && c < mine.columns; c += 16) put_state(&earlier, c, get_state(states, c));
    clear_states(states, mine.columns);
    fold_rows(KILN_ARGS, mine, row, row + min(mine.end - row, ${1024 * batch}), states);
    for (int c = 0; row > mine.first && c < mine.columns; c += 16)
      put_state(states, c, fold_merge(get_state(&earlier, c), get_state(states, c)));
  }
}
% end)
