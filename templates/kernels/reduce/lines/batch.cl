% -- A work-item's next `batch` steps are all loaded before any is used, to keep several loads in flight.
% include("kernels/reduce/lines/load.cl", { name = "src" })
% local kth = require("kernels.reduce.folds").batch_at(_ENV, batch)
% prelude(function()
KILN_INLINE void load_batch(KILN_PARAMS, line_share mine, int start, fold_vector *batch) {
  if (start >= mine.end) return;
% -- No branch parts the loads. Past the end they repeat the last step.
  if (args.aligned) {
#pragma unroll
    for (int k = 0; k < ${batch}; k++)
      batch[k] = load_src(KILN_ARGS, step_address(KILN_ARGS, mine, min(start + k * args.team, mine.end - 1)), ${lanes});
    return;
  }
#pragma unroll
  for (int k = 0; k < ${batch}; k++) {
    const int step = min(start + k * args.team, mine.end - 1);
    batch[k] = gather_src(KILN_ARGS, step_address(KILN_ARGS, mine, step), step_lanes(KILN_ARGS, mine, step));
  }
}

KILN_INLINE fold_state fold_batch(KILN_PARAMS, line_share mine, int start, const fold_vector *batch, fold_state a) {
% if surveys then
  const int last = start + ${batch - 1} * args.team;
  if (last < mine.end && (!args.rows || step_lanes(KILN_ARGS, mine, last) >= ${lanes})) {
    fold_piece p = PIECE_EMPTY;
#pragma unroll
    for (int k = 0; k < ${batch}; k++) p = piece_survey(p, batch[k]);
#pragma unroll
    for (int k = 0; k < ${batch}; k++) p = piece_add(p, batch[k]);
    return fold_merge(a, piece_state(p, ${batch}));
  }
% end
#pragma unroll
  for (int k = 0, step = start; k < ${batch}; k++, step += args.team)
    if (step < mine.end) a = fold_add(KILN_ARGS, a, ${kth}, step_lanes(KILN_ARGS, mine, step), step, args.rows);
  return a;
}
% end)
