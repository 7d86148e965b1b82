% -- How a normalisation ends: each work-item rewrites its steps, given the state of the whole line.
% if params.affine then include("kernels/reduce/lines/load.cl", { name = "scale" }) end
% if params.biased then include("kernels/reduce/lines/load.cl", { name = "bias" }) end
% include("kernels/reduce/lines/store.cl", { T = "float" })
% prelude(function()
KILN_INLINE void normalize_batch(KILN_PARAMS, line_share mine, int start, const fold_vector *batch, fold_state a, fold_vector factor) {
#pragma unroll
  for (int k = 0, step = start; k < ${batch}; k++, step += args.team) if (step < mine.end) {
    const int count = step_lanes(KILN_ARGS, mine, step);
    fold_vector x = fold_apply(a, factor, ${require("kernels.reduce.folds").batch_at(_ENV, batch)});
% if params.affine then
    const int place = args.rows ? step * ${lanes} : mine.column;
    if (args.scale.Present()) x *= load_scale(KILN_ARGS, place, count);
% end
% if params.biased then
    if (args.bias.Present()) x += load_bias(KILN_ARGS, place, count);
% end
    store_dst(KILN_ARGS, x, step_address(KILN_ARGS, mine, step), count);
  }
}
% end)
