% -- The CPU core. A tile of `block_x` rows by one panel stays in registers for the whole reduction.
% -- Rows are read where they lie, through a pointer each, so a convolution needs no copy of them.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local from, into = problem.source, problem.target
% local here = problem:pixel("%s[i]")
% local sliding, vectors, width = #problem.spatial > 0, block_s // 4, 4 * block_s
% local function each_row()
#pragma unroll
for (int i = 0; i < ${block_x}; ++i)
% end
const int first_panel = panel_task * args.task_panels, end_panel = min(first_panel + args.task_panels, args.panels);
const int first_row = row_task * args.task_rows, end_row = min(first_row + args.task_rows, args.rows);
const __global float *image = args.${from}.GetPtr()${problem:group_start("args.tap_depth")};
for (int row = first_row; row < end_row; row += ${block_x}) {
% local arrays, located = {}, problem:locate("at")
% for i, axis in ipairs(problem.axes) do arrays[i] = ("%s[%d]"):format(axis, block_x) end
    int ${table.concat(arrays, ", ")};
% local merges = sliding and not problem.transposed
% if merges then
%   -- Away from the left and right edges, a line of taps is one run of memory.
    bool merged = args.dilation_x == 1 && ${uniform(from .. ".strides[-2]")} == args.tap_depth;
% end
% each_row()
    {
        const int at = min(row + i, end_row - 1);
% for _, axis in ipairs(problem.axes) do
        ${here[axis]} = ${located[axis]};
% end
% if merges then
        const int left = x[i] * args.stride_x - args.pad_left;
        merged &= left >= 0 && left + args.kernel_w <= args.${from}.Width();
% end
    }
    const int run = ${merges and "merged && args.kernel_w > 1 ? args.kernel_w * args.tap_depth : " or ""}args.tap_depth;
    for (int panel = first_panel; panel < end_panel; ++panel) {
        const int index = ${problem:weight_set()} * args.panels + panel;
        const __global float16 *w = (const __global float16 *)args.packed.GetPtr() + index * args.packed_rows * ${vectors};
        float16 sum[${block_x}][${vectors}];
% each_row()
            for (int j = 0; j < ${vectors}; ++j)
                sum[i][j] = ${problem.grouped and ("((const __global float16 *)args.biases.GetPtr())[index * %d + j]"):format(vectors) or "0.0f"};
        ${problem:tap_loops(merges and "(merged ? 1 : args.kernel_w)")}{
            const __global float *a[${block_x}];
% local reads = problem:reads(here)
% if sliding then
            bool needed = false;
%   each_row()
            {
                const bool inside = ${problem:inside(reads)};
                a[i] = inside ? image + (${problem:offset(from, reads)}) : args.zeros.GetPtr();
                needed |= inside;
            }
            if (needed)
% else
%   each_row()
                a[i] = image + (${problem:offset(from, reads)});
% end
#pragma unroll 4
            for (long k = 0; k < run; ++k) {
% each_row()
                    for (int j = 0; j < ${vectors}; ++j) sum[i][j] += a[i][k] * w[k * ${vectors} + j];
            }
            w += run * ${vectors};
        }
        const int own = panel * ${block_s}, s = own${problem:group_start("args.column_slices")};
% local valid = "row + i < end_row" .. (problem.transposed and " && x[i] < args.dst.Width()" or "")
        if (4 * own + ${width} <= args.columns && ${uniform(into .. ".strides[-1]")} == 1) {
% each_row()
                if (${valid}) {
% for j = 0, vectors - 1 do
                    float16 value${j} = sum[i][${j}];
                    args.${into}.Linking<float16>(value${j}, ${problem:at(here, "s + " .. 4 * j)});
                    args.${into}.Store<float16>(value${j}, ${problem:offset(into, here)} + 4 * s + ${16 * j});
% end
                }
        } else {
            union { float16 whole[${vectors}]; float4 slice[${block_s}]; } tile[${block_x}];
% each_row()
                for (int j = 0; j < ${vectors}; ++j) tile[i].whole[j] = sum[i][j];
% local again = problem:locate("(row + i)")
#pragma nounroll
            for (int i = 0; i < min(${block_x}, end_row - row); ++i)
                for (int j = 0; j < min(${block_s}, args.column_slices - own); ++j)
                    ${problem.transposed and ("if (%s < args.dst.Width()) "):format(again.x) or ""}args.${into}.Write<float>(tile[i].slice[j], ${problem:at(again, "s + j")});
        }
    }
}
