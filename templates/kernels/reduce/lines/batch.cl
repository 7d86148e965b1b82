% -- A work-item's next `batch` steps are all loaded before any is used, to keep several loads in flight.
% include("kernels/reduce/lines/load.cl", { name = "src" })
% prelude(function()
KILN_INLINE void load_batch(KILN_PARAMS, line_share mine, int start, fold_vector *batch) {
#pragma unroll
  for (int k = 0, step = start; k < ${batch}; k++, step += args.team)
    if (step < mine.end) batch[k] = load_src(KILN_ARGS, step_address(KILN_ARGS, mine, step), step_lanes(KILN_ARGS, mine, step));
}

KILN_INLINE fold_state fold_batch(KILN_PARAMS, line_share mine, int start, const fold_vector *batch, fold_state a) {
#pragma unroll
  for (int k = 0, step = start; k < ${batch}; k++, step += args.team)
    if (step < mine.end) a = fold_add(KILN_ARGS, a, batch[k], step_lanes(KILN_ARGS, mine, step), step, args.rows);
  return a;
}
% end)
