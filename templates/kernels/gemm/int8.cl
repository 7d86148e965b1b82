% -- Four rows by four columns, from packed signed bytes. The zero points enter at the end:
% -- sum (a - za)(b - zb) = sum ab - zb sum a - za sum b + K za zb, in arithmetic that wraps.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local DOTS = {
%   khr = { code = "sum + dot(a, b)" },
%   arm = { code = "sum + arm_dot(a, b)", extension = "cl_arm_integer_dot_product_int8" },
%   arm_accumulate = { code = "arm_dot_acc(a, b, sum)", extension = "cl_arm_integer_dot_product_accumulate_int8" },
% }
% local form, here = DOTS[dot], problem:unflatten("dst", "batch", 2)
% prelude(function()
%   if form then
%     if form.extension then
#pragma OPENCL EXTENSION ${form.extension} : enable
%     end
int dot8(int sum, char4 a, char4 b) { return ${form.code}; }
%   end
int4 add_products(int4 sum, int row, int4 columns)
{
%   if form then
    const char4 a = as_char4(row);
    return (int4)(dot8(sum.x, a, as_char4(columns.x)), dot8(sum.y, a, as_char4(columns.y)),
                  dot8(sum.z, a, as_char4(columns.z)), dot8(sum.w, a, as_char4(columns.w)));
%   else
    const int16 products = convert_int16(as_char16((int4)row)) * convert_int16(as_char16(columns));
    const int8 pairs = products.even + products.odd;
    return as_int4(as_uint4(sum) + as_uint4(pairs.even + pairs.odd));
%   end
}
% end)
const int y = ${here.y}, z = ${here.z}, b = ${here.b};
const int a_at = 4 * (${problem:matrix("a", problem:pixel("%s"))} * args.a_quads + quad) * (args.words + 1);
const int b_at = 4 * (${problem:matrix("b", problem:pixel("%s"))} * args.b_quads + s) * (args.words + 1);
int4 sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
for (int word = 0; word < args.words; ++word) {
    const int4 rows = args.a_words.LoadAligned<int4>(a_at + 4 * word);
    const int4 columns = args.b_words.LoadAligned<int4>(b_at + 4 * word);
% for i = 0, 3 do
    sum${i} = add_products(sum${i}, rows.s${i}, columns);
% end
}
% local function zero_point(side)
%   return ("(uint)args.%s_zero_point - %du"):format(side, types[tostring(args[side].element)].signed and 0 or 128)
% end
const uint a_zero = ${zero_point("a")}, b_zero = ${zero_point("b")};
const uint4 row_terms = b_zero * as_uint4(args.a_words.LoadAligned<int4>(a_at + 4 * args.words));
const uint4 column_terms = a_zero * (as_uint4(args.b_words.LoadAligned<int4>(b_at + 4 * args.words)) - b_zero * (uint)args.reduction);
% for i = 0, 3 do
if (4 * quad + ${i} < args.rows) args.dst.Write(as_int4(as_uint4(sum${i}) - row_terms.s${i} - column_terms), 4 * quad + ${i}, y, z, s, b);
% end
