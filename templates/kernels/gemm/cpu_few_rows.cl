% -- Streams b once, where it lies, past sums that stay in the first-level cache.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local here = problem:pixel("%s")
${problem:declare(here, problem:locate("0"))}
const int a_at = ${problem:offset("a", problem:broadcast("a", here))};
const int b_at = ${problem:offset("b", problem:broadcast("b", here))} + first;
const int count = min(${task_columns}, args.columns - first), whole = count & ~15;
float sums[${most_rows}][${task_columns}] __attribute__((aligned(64)));
for (int i = 0; i < args.rows; ++i)
    for (int n = 0; n < ${task_columns}; ++n) sums[i][n] = 0.0f;
% -- Several rows of b at a time give the memory several streams to fetch.
% for _, depth in ipairs({ 8, 1 }) do
for (int k = ${depth == 1 and "args.reduction & ~7" or 0}; k + ${depth} <= args.reduction; k += ${depth})
    for (int i = 0; i < args.rows; ++i) {
        float factors[${depth}];
        for (int j = 0; j < ${depth}; ++j) factors[j] = args.a.Load<float>(a_at + i * args.a_row_stride + (k + j) * args.a_k_stride);
%   for _, T in ipairs({ "float16", "float" }) do
        for (int n = ${T == "float" and "whole; n < count; ++n" or "0; n < whole; n += 16"}) {
            ${T} sum = *(${T} *)&sums[i][n];
#pragma unroll
            for (int j = 0; j < ${depth}; ++j) sum += factors[j] * args.b.Load<${T}>(b_at + (k + j) * args.b_k_stride + n);
            *(${T} *)&sums[i][n] = sum;
        }
%   end
    }
% end
for (int i = 0; i < args.rows; ++i)
    for (int n = 0; n < count; n += 4) args.dst.Write<float>(vload4(0, &sums[i][n]), i, y, z, (first + n) / 4, b);
