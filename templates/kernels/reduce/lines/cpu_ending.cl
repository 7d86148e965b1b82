% -- What a work-item on a CPU does with `a`, the state of the line that its share `mine` lies in.
% if normalizes then
%   include("kernels/reduce/lines/normalize.cl", { batch = 1 })
const fold_vector factor = fold_factor(KILN_ARGS, a);
for (int step = mine.first; step < mine.end; step++) {
  const fold_vector x = load_src(KILN_ARGS, step_address(KILN_ARGS, mine, step), step_lanes(KILN_ARGS, mine, step));
  normalize_batch(KILN_ARGS, mine, step, &x, a, factor);
}
% else
%   include("kernels/reduce/lines/result.cl")
store_result(KILN_ARGS, mine, a);
% end
