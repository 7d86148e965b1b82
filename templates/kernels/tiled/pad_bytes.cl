% -- Copies the operand `side` of matmul_int8 into the form that tensor cores load: lines along k, in whole
% -- runs of 16 bytes. A group of 16 x 16 items takes 16 lines. Bytes become signed, and each line's
% -- sum is kept for the zero points.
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
__local uint sums[16][17];
uint sum = 0;
for (int k = run * 16; k < args.padded_k; k += 256) {
  int values[16];
  #pragma unroll
  for (int i = 0; i < 16; i++) {
    values[i] = k + i < args.reduction ?
      args.${side}.Load<int>(from + (k + i) * args.${side}_k_stride)${args[side].element.signed and "" or " - 128"} : 0;
    sum += values[i];
  }
  args.${side}_padded.StoreAligned<int16>(vload16(0, values), to * args.padded_k + k);
}
sums[slot][run] = sum;
barrier(CLK_LOCAL_MEM_FENCE);
if (run == 0) {
  for (int i = 1; i < 16; i++) sum += sums[slot][i];
  args.${side}_sums.Write(sum, to);
}
