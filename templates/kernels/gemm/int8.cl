% -- Four rows by four columns, from packed signed bytes. The zero points enter at the end:
% -- sum (a - za)(b - zb) = sum ab - zb sum a - za sum b + K za zb, in arithmetic that wraps.
% include("kernels/gemm/pixels/pixel.cl")
% include("kernels/gemm/pixels/broadcast.cl", { name = "a" })
% include("kernels/gemm/pixels/broadcast.cl", { name = "b" })
% prelude(function() include(dot == "portable" and "kernels/gemm/int8_portable.cl" or "kernels/gemm/int8_dot.cl") end)
const gemm_pixel here = pixel_in_line(0, batch, args.dst.Height(), args.dst.Depth());
const int a_at = 4 * (matrix_of_a(KILN_ARGS, here) * args.a_quads + quad) * (args.words + 1);
const int b_at = 4 * (matrix_of_b(KILN_ARGS, here) * args.b_quads + s) * (args.words + 1);
row_sums sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
for (int word = 0; word < args.words; ++word) {
    const int4 rows = args.a_words.LoadAligned<int4>(a_at + 4 * word);
    const int4 columns = args.b_words.LoadAligned<int4>(b_at + 4 * word);
% for i = 0, 3 do
    sum${i} = add_products(sum${i}, rows.s${i}, columns);
% end
}
const uint a_zero = (uint)args.a_zero_point - ${args.a.element.signed and 0 or 128}u;
const uint b_zero = (uint)args.b_zero_point - ${args.b.element.signed and 0 or 128}u;
const uint4 row_terms = b_zero * as_uint4(args.a_words.LoadAligned<int4>(a_at + 4 * args.words));
const uint4 column_terms = a_zero * (as_uint4(args.b_words.LoadAligned<int4>(b_at + 4 * args.words)) - b_zero * (uint)args.reduction);
% for i = 0, 3 do
if (4 * quad + ${i} < args.rows) args.dst.Write(as_int4(column_sums(sum${i}) - row_terms.s${i} - column_terms), 4 * quad + ${i}, here.y, here.z, s, here.b);
% end
