% -- One line of the output: `block_x` pixels by eight channels at a time.
% include("kernels/gemm/pixels/pixel.cl")
% include("kernels/gemm/pixels/offset.cl", { name = "src" })
% include("kernels/gemm/pixels/offset.cl", { name = "dst" })
const __global float8 *biases = (const __global float8 *)args.biases.GetPtr();
for (int x = 0; x < args.dst.Width(); x += ${block_x})
    for (int panel = 0; panel < args.panels; ++panel) {
        const __global float8 *w = (const __global float8 *)args.packed.GetPtr() + panel * args.taps;
        float8 sum[${block_x}];
#pragma unroll
        for (int i = 0; i < ${block_x}; ++i) sum[i] = biases[panel];
        for (int ky = 0; ky < args.kernel_h; ++ky) {
            const int from_y = y * args.stride_y + ky * args.dilation_y - args.pad_top;
            if ((uint)from_y >= (uint)args.src.Height()) continue;
            for (int kx = 0; kx < args.kernel_w; ++kx) {
                const float8 weight = w[ky * args.kernel_w + kx];
#pragma unroll
                for (int i = 0; i < ${block_x}; ++i) {
                    const gemm_pixel from = {(x + i) * args.stride_x + kx * args.dilation_x - args.pad_left, from_y, 0, b};
                    if ((uint)from.x < (uint)args.src.Width())
                        sum[i] += weight * args.src.Load<float8>(offset_in_src(KILN_ARGS, from) + 8 * panel);
                }
            }
        }
#pragma unroll
        for (int i = 0; i < ${block_x}; ++i)
            if (x + i < args.dst.Width()) {
                float8 value = sum[i];
                args.dst.Linking<float8>(value, x + i, y, 2 * panel, b);
                args.dst.Store<float8>(value, offset_in_dst(KILN_ARGS, (gemm_pixel){x + i, y, 0, b}) + 8 * panel);
            }
    }
