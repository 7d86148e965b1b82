% -- Four rows by four columns, from packed signed bytes. The zero points enter at the end:
% -- sum (a - za)(b - zb) = sum ab - zb sum a - za sum b + K za zb, in arithmetic that wraps.
% local problem = require("kernels.gemm.problems").new(_ENV)
% -- Only the packed functions of cl_khr_integer_dot_product come with every version of it.
% local DOTS = {
%   khr = { code = "sum + dot_4x8packed_ss_int(as_uint(a), as_uint(b))" },
%   arm = { code = "sum + arm_dot(a, b)", extension = "cl_arm_integer_dot_product_int8" },
%   arm_accumulate = { code = "arm_dot_acc(a, b, sum)", extension = "cl_arm_integer_dot_product_accumulate_int8" },
% }
% local form, here = DOTS[dot], problem:unflatten("dst", "batch", 2)
% -- A CPU keeps a sum for each byte of a word, since adding across a vector is slow there.
% local wide = not form and not class.gpu
% local SUM = form and "int4" or wide and "uint16" or "uint4"
% prelude(function()
%   if form then
%     if form.extension then
#pragma OPENCL EXTENSION ${form.extension} : enable
%     end
int dot8(int sum, char4 a, char4 b) { return ${form.code}; }
%   else
uint4 fold(uint16 v) { return v.s048c + v.s159d + v.s26ae + v.s37bf; }
%   end
${SUM} add_products(${SUM} sum, int row, int4 columns)
{
%   if form then
    const char4 a = as_char4(row);
    return (int4)(dot8(sum.x, a, as_char4(columns.x)), dot8(sum.y, a, as_char4(columns.y)),
                  dot8(sum.z, a, as_char4(columns.z)), dot8(sum.w, a, as_char4(columns.w)));
%   else
    const int8 a = convert_int8(as_char8((int2)row));
    const uint16 products = as_uint16((int16)(a, a) * convert_int16(as_char16(columns)));
    return sum + ${wide and "products" or "fold(products)"};
%   end
}
% end)
const int y = ${here.y}, z = ${here.z}, b = ${here.b};
const int a_at = 4 * (${problem:matrix("a", problem:pixel("%s"))} * args.a_quads + quad) * (args.words + 1);
const int b_at = 4 * (${problem:matrix("b", problem:pixel("%s"))} * args.b_quads + s) * (args.words + 1);
${SUM} sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;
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
if (4 * quad + ${i} < args.rows) args.dst.Write(as_int4(${wide and "fold" or "as_uint4"}(sum${i}) - row_terms.s${i} - column_terms), 4 * quad + ${i}, y, z, s, b);
% end
