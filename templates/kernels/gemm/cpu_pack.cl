% -- pack.cl in blocks of rows by panels, so that a CPU reads and writes whole runs of cache lines.
% local problem = require("kernels.gemm.problems").new(_ENV)
const int end_k = min(first_k + ${pack_rows}, max(args.packed_rows, 1));
for (int panel = first_panel; panel < min(first_panel + ${pack_panels}, args.panels); ++panel) {
% if params.problem == "matmul" then
%   local at = problem:unflatten("b", "set", 2)
%   at.x = "0"
    if (args.b_column_stride == 1 && (panel + 1) * ${4 * block_s} <= args.columns) {
        const int from = ${problem:offset("b", at)} + panel * ${4 * block_s};
        const int into = (set * args.panels + panel) * args.packed_rows;
        for (int k = first_k; k < min(end_k, args.packed_rows); ++k)
            for (int j = 0; j < ${4 * block_s}; j += 16)
                args.packed.Store<float16>(args.b.Load<float16>(from + k * args.b_k_stride + j), (into + k) * ${4 * block_s} + j);
        continue;
    }
% end
    for (int k = first_k; k < end_k; ++k)
        for (int s = panel * ${block_s}; s < (panel + 1) * ${block_s}; ++s) {
% include("kernels/gemm/pack.cl")
        }
}
