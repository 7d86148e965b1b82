% -- Copies the matmul operand `side` into the form that tensor cores load: lines along k, in whole
% -- runs of 16 bytes. A group of 16 x 16 items takes 16 lines. Bytes become signed, and each line's
% -- sum is kept for the zero points.
% local element = args[side].element
% local lanes, type = element.float and 8 or 16, element.float and "float" or "int"
% local lines, line_stride = "args.rows", "args.a_row_stride"
% if side == "b" then lines, line_stride = "args.columns", "args.b_column_stride" end
% local function stride(axis) return uniform(("%s.strides[%d]"):format(side, axis)) end
const int lid = get_local_id(0), plane = set / args.${side}.Height();
const bool deep = args.${side}_k_stride == 1;
const int run = deep ? lid % 16 : lid / 16, slot = deep ? lid / 16 : lid % 16,
  line = (int)get_group_id(0) * 16 + slot;
const int from = set % args.${side}.Height() * ${stride(-3)} +
  plane % args.${side}.Depth() * ${stride(-4)} + plane / args.${side}.Depth() * ${stride(-5)} +
  min(line, ${lines} - 1) * ${line_stride};
const int to = set * args.${side}_padded.Width() + line;
% if not element.float then
__local uint sums[16][17];
uint sum = 0;
% end
for (int k = run * ${lanes}; k < args.padded_k; k += ${16 * lanes}) {
  ${type} values[${lanes}];
  #pragma unroll
  for (int i = 0; i < ${lanes}; i++) {
    values[i] = k + i < args.reduction ?
      args.${side}.Load<${type}>(from + (k + i) * args.${side}_k_stride)${element.signed and "" or " - 128"} : 0;
% if not element.float then
    sum += values[i];
% end
  }
  args.${side}_padded.StoreAligned<${type}${lanes}>(vload${lanes}(0, values), to * args.padded_k + k);
}
% if not element.float then
sums[slot][run] = sum;
barrier(CLK_LOCAL_MEM_FENCE);
if (run == 0) {
  for (int i = 1; i < 16; i++) sum += sums[slot][i];
  args.${side}_sums.Write(sum, to);
}
% end
