% -- The work of pack.cl in blocks of rows by panels, so that a CPU uses whole runs of cache lines.
% local width = 4 * block_s
for (int panel = first_panel; panel < min(first_panel + ${pack_panels}, args.panels); ++panel) {
% if params.problem == "matmul" then
%   include("kernels/gemm/pixels/pixel.cl")
%   include("kernels/gemm/pixels/offset.cl", { name = "b" })
    const int matrix = offset_in_b(KILN_ARGS, pixel_in_line(0, set, args.b.Height(), args.b.Depth()));
    const int count = min(${pack_rows}, args.reduction - first_k), left = args.columns - panel * ${width};
    const int from = matrix + first_k * args.b_k_stride + panel * ${width} * args.b_column_stride;
    const int into = ((set * args.panels + panel) * args.packed_rows + first_k) * ${width};
    if (args.b_column_stride == 1 && left >= ${width})
        for (int k = 0; k < count; ++k)
            for (int n = 0; n < ${width}; n += 16)
                args.packed.Store<float16>(args.b.Load<float16>(from + k * args.b_k_stride + n), into + k * ${width} + n);
    else
        for (int n = 0; n < ${width}; ++n)
            for (int k = 0; k < count; ++k)
                args.packed.Write(n < left ? args.b.Load<float>(from + k * args.b_k_stride + n * args.b_column_stride) : 0.0f, into + k * ${width} + n);
% else
    for (int k = first_k; k < min(first_k + ${pack_rows}, max(args.packed_rows, 1)); ++k)
        for (int s = panel * ${block_s}; s < (panel + 1) * ${block_s}; ++s) {
%   include("kernels/gemm/pack.cl")
        }
% end
}
