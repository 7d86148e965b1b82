% -- Streams b once, where it lies, past sums that stay in the first-level cache.
% include("kernels/gemm/pixels/pixel.cl")
% for _, name in ipairs({ "a", "b" }) do
%   include("kernels/gemm/pixels/broadcast.cl", { name = name })
%   include("kernels/gemm/pixels/offset.cl", { name = name })
% end
% prelude(function()
% -- Adds `count` columns of `depth` rows of b, each times an element of a, to one row's sums. Several rows
% -- at a time give the memory several streams to fetch.
% for _, depth in ipairs({ 8, 1 }) do
KILN_INLINE void add_${depth}_rows(KILN_PARAMS, float *sums, int a_at, int b_at, int count) {
    float factors[${depth}];
    for (int j = 0; j < ${depth}; ++j) factors[j] = args.a.Load<float>(a_at + j * args.a_k_stride);
    for (int n = 0; n < (count & ~15); n += 16) {
        float16 sum = *(float16 *)&sums[n];
#pragma unroll
        for (int j = 0; j < ${depth}; ++j) sum += factors[j] * args.b.Load<float16>(b_at + j * args.b_k_stride + n);
        *(float16 *)&sums[n] = sum;
    }
    for (int n = count & ~15; n < count; ++n) {
#pragma unroll
        for (int j = 0; j < ${depth}; ++j) sums[n] += factors[j] * args.b.Load<float>(b_at + j * args.b_k_stride + n);
    }
}
% end
% end)
const gemm_pixel here = pixel_in_line(0, set, args.dst.Height(), args.dst.Depth());
const int a_at = offset_in_a(KILN_ARGS, pixel_of_a(KILN_ARGS, here));
const int b_at = offset_in_b(KILN_ARGS, pixel_of_b(KILN_ARGS, here)) + first;
const int count = min(${task_columns}, args.columns - first);
float sums[${most_rows}][${task_columns}] __attribute__((aligned(64)));
for (int i = 0; i < args.rows; ++i)
    for (int n = 0; n < ${task_columns}; ++n) sums[i][n] = 0.0f;
int k = 0;
for (; k + 8 <= args.reduction; k += 8)
    for (int i = 0; i < args.rows; ++i)
        add_8_rows(KILN_ARGS, sums[i], a_at + i * args.a_row_stride + k * args.a_k_stride, b_at + k * args.b_k_stride, count);
for (; k < args.reduction; ++k)
    for (int i = 0; i < args.rows; ++i)
        add_1_rows(KILN_ARGS, sums[i], a_at + i * args.a_row_stride + k * args.a_k_stride, b_at + k * args.b_k_stride, count);
for (int i = 0; i < args.rows; ++i)
    for (int n = 0; n < count; n += 4) args.dst.Write<float>(vload4(0, &sums[i][n]), i, here.y, here.z, (first + n) / 4, here.b);
