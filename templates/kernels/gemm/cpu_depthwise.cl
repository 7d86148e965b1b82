% -- One line of the output: `block_x` pixels by eight channels at a time.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local here = { x = "(x + i)", y = "y", b = "b" }
% local reads = problem:reads(here)
const __global float8 *biases = (const __global float8 *)args.biases.GetPtr();
for (int x = 0; x < args.dst.Width(); x += ${block_x})
    for (int panel = 0; panel < args.panels; ++panel) {
        const __global float8 *w = (const __global float8 *)args.packed.GetPtr() + panel * args.taps;
        float8 sum[${block_x}];
#pragma unroll
        for (int i = 0; i < ${block_x}; ++i) sum[i] = biases[panel];
        for (int ky = 0; ky < args.kernel_h; ++ky) {
            if ((uint)(${reads.y}) >= (uint)args.src.Height()) continue;
            for (int kx = 0; kx < args.kernel_w; ++kx) {
                const float8 weight = w[ky * args.kernel_w + kx];
#pragma unroll
                for (int i = 0; i < ${block_x}; ++i)
                    if ((uint)(${reads.x}) < (uint)args.src.Width())
                        sum[i] += weight * args.src.Load<float8>(${problem:offset("src", reads)} + 8 * panel);
            }
        }
#pragma unroll
        for (int i = 0; i < ${block_x}; ++i)
            if (x + i < args.dst.Width()) {
                float8 value = sum[i];
                args.dst.Linking<float8>(value, x + i, y, 2 * panel, b);
                args.dst.Store<float8>(value, ${problem:offset("dst", here)} + 8 * panel);
            }
    }
