% -- Packs one column of weights as words of four signed bytes. A panel holds `panel` columns, which take turns with
% -- `run` words each. After the panels come the columns' sums, less their zero points, and then those zero points.
% local shift = args.weights.element.signed and 0 or 128
% prelude(function()
KILN_INLINE int weight(KILN_PARAMS, int column, int at) {
  if (!${uniform("weights.contiguous")}) {
    const int tap = at / args.group_in, line = tap / args.kernel_w;
    at = at % args.group_in * ${uniform("weights.strides[-1]")} + tap % args.kernel_w * ${uniform("weights.strides[-2]")} +
         line % args.kernel_h * ${uniform("weights.broadcast_strides[-3]")} + line / args.kernel_h * ${uniform("weights.broadcast_strides[-4]")};
  }
  return args.weights.Load<int>(column * ${uniform("weights.broadcast_strides[0]")} + at);
}
% end)
const int first = column / ${panel} * ${panel} * args.column_words + column % ${panel} * ${run};
const int length = column < args.outputs ? args.packed_depth : 0;
int sum = 0;
for (int word = 0; word < args.column_words; word++) {
  const int tap = word / args.tap_words, k = 4 * (word - tap * args.tap_words);
  int4 bytes = 0;
% for j = 0, 3 do
  if (k + ${j} < length) bytes.s${j} = weight(KILN_ARGS, column, tap * length + k + ${j}) - ${shift};
% end
  sum += bytes.x + bytes.y + bytes.z + bytes.w;
  args.packed.Write(as_int(convert_char4(bytes)), first + word / ${run} * ${panel * run} + word % ${run});
}
const int given = min(column, args.outputs - 1) * ${uniform("weight_zero_point.broadcast_strides[-1]")};
const uint zero = (uint)(args.weight_zero_point.Present() ? args.weight_zero_point.Load<int>(given) : 0) - ${shift}u;
args.packed.Write(as_int((uint)sum - zero * (uint)args.reduction), args.sums_at + column);
args.packed.Write(as_int(zero), args.sums_at + args.packed_columns + column);
% if cpu_probe then
%   include("kernels/quantized/x86.cl")
if (column == 0) args.packed.Write(has_vnni(), args.sums_at + 2 * args.packed_columns);
% end
