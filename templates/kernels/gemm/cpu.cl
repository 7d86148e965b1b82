% -- The CPU core. A tile of `block_x` rows by one panel stays in registers for the whole reduction.
% -- Rows are read where they lie, through a pointer each, so a convolution needs no copy of them.
% local P = include("kernels/gemm/pixels/pixel.cl")
% include("kernels/gemm/pixels/locate.cl", P)
% include("kernels/gemm/pixels/taps.cl", P)
% include("kernels/gemm/pixels/offset.cl", { name = P.source })
% include("kernels/gemm/pixels/offset.cl", { name = P.target })
% include("kernels/gemm/pixels/weight_set.cl")
% local sliding, vectors = #P.spatial > 0, block_s // 4
const int first_panel = panel_task * args.task_panels, end_panel = min(first_panel + args.task_panels, args.panels);
const int first_row = row_task * args.task_rows, end_row = min(first_row + args.task_rows, args.rows);
const __global float *image = args.${P.source}.GetPtr() + ${P.group} * args.tap_depth;
for (int row = first_row; row < end_row; row += ${block_x}) {
    gemm_pixel here[${block_x}];
#pragma unroll
    for (int i = 0; i < ${block_x}; ++i) here[i] = locate_row(KILN_ARGS, min(row + i, end_row - 1), set);
    int run = args.tap_depth, runs = ${P.taps.x};
% if sliding and not P.transposed then
%   -- Away from the left and right edges, a line of taps is one run of memory.
    bool merged = args.dilation_x == 1 && ${uniform(P.source .. ".strides[-2]")} == args.tap_depth;
#pragma unroll
    for (int i = 0; i < ${block_x}; ++i) {
        const int left = here[i].x * args.stride_x - args.pad_left;
        merged &= left >= 0 && left + args.kernel_w <= args.${P.source}.Width();
    }
    if (merged) run *= runs, runs = 1;
% end

    for (int panel = first_panel; panel < end_panel; ++panel) {
        const int index = weight_set * args.panels + panel;
        const __global float16 *w = (const __global float16 *)args.packed.GetPtr() + index * args.packed_rows * ${vectors};
        float16 sum[${block_x}][${vectors}];
#pragma unroll
        for (int i = 0; i < ${block_x}; ++i)
            for (int j = 0; j < ${vectors}; ++j)
% if P.grouped then
                sum[i][j] = ((const __global float16 *)args.biases.GetPtr())[index * ${vectors} + j];
% else
                sum[i][j] = 0.0f;
% end

        for (int kz = 0; kz < ${P.taps.z}; ++kz)
        for (int ky = 0; ky < ${P.taps.y}; ++ky)
        for (int kx = 0; kx < runs; ++kx) {
            const __global float *a[${block_x}];
            bool needed = false;
#pragma unroll
            for (int i = 0; i < ${block_x}; ++i) {
                const gemm_pixel from = tap_source(KILN_ARGS, here[i], kx, ky, kz);
                const bool inside = inside_source(KILN_ARGS, from);
% if sliding then
                a[i] = inside ? image + offset_in_${P.source}(KILN_ARGS, from) : args.zeros.GetPtr();
% else
                a[i] = image + offset_in_${P.source}(KILN_ARGS, from);
% end
                needed |= inside;
            }
            if (needed) {
#pragma unroll 4
                for (long k = 0; k < run; ++k) {
#pragma unroll
                    for (int i = 0; i < ${block_x}; ++i)
                        for (int j = 0; j < ${vectors}; ++j) sum[i][j] += a[i][k] * w[k * ${vectors} + j];
                }
            }
            w += run * ${vectors};
        }

% -- A whole panel is stored straight from the registers. A transpose has rows past the width.
        const int own = panel * ${block_s}, s = own + ${P.group} * args.column_slices;
        if (4 * (own + ${block_s}) <= args.columns && ${uniform(P.target .. ".strides[-1]")} == 1) {
#pragma unroll
            for (int i = 0; i < ${block_x}; ++i) {
                if (row + i >= end_row) continue;
% if P.transposed then
                if (here[i].x >= args.dst.Width()) continue;
% end
% for j = 0, vectors - 1 do
                float16 value${j} = sum[i][${j}];
                args.${P.target}.Linking<float16>(value${j}, ${P.at("here[i]", "s + " .. 4 * j)});
                args.${P.target}.Store<float16>(value${j}, offset_in_${P.target}(KILN_ARGS, here[i]) + 4 * s + ${16 * j});
% end
            }
        } else {
            union { float16 whole[${vectors}]; float4 slice[${block_s}]; } tile[${block_x}];
#pragma unroll
            for (int i = 0; i < ${block_x}; ++i)
                for (int j = 0; j < ${vectors}; ++j) tile[i].whole[j] = sum[i][j];
#pragma nounroll
            for (int i = 0; i < min(${block_x}, end_row - row); ++i) {
                const gemm_pixel to = locate_row(KILN_ARGS, row + i, set);
% if P.transposed then
                if (to.x >= args.dst.Width()) continue;
% end
                for (int j = 0; j < min(${block_s}, args.column_slices - own); ++j)
                    args.${P.target}.Write<float>(tile[i].slice[j], ${P.at("to", "s + j")});
            }
        }
    }
}
