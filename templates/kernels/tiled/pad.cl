% -- Copies the matmul operand `side`, with any strides, into aligned lines along k. A group of 256 items takes 64 lines
% -- by 64 elements through local memory, so that neighbours read and write side by side whichever way the operand lies.
% local lines, line_stride = "args.rows", "args.a_row_stride"
% if side == "b" then lines, line_stride = "args.columns", "args.b_column_stride" end
% local function stride(axis) return uniform(("%s.strides[%d]"):format(side, axis)) end
__local float tile[64][65];
const int lid = get_local_id(0), first_k = get_group_id(0) * 64, plane = set / args.${side}.Height();
const int from = set % args.${side}.Height() * ${stride(-3)} +
  plane % args.${side}.Depth() * ${stride(-4)} + plane / args.${side}.Depth() * ${stride(-5)};
const bool deep = args.${side}_k_stride == 1;
float values[16];
#pragma unroll
for (int i = 0; i < 16; i++) {
  const int fast = lid % 64, slow = lid / 64 + i * 4;
  const int line = min(band * 64 + (deep ? slow : fast), ${lines} - 1), k = first_k + (deep ? fast : slow);
  const float value = args.${side}.Load<float>(from + line * ${line_stride} + min(k, args.reduction - 1) * args.${side}_k_stride);
  values[i] = k < args.reduction ? value : 0.0f;
}
#pragma unroll
for (int i = 0; i < 16; i++) {
  const int fast = lid % 64, slow = lid / 64 + i * 4;
  tile[deep ? slow : fast][deep ? fast : slow] = values[i];
}
barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
for (int i = 0; i < 4; i++) {
  const int slot = lid / 16 + i * 16, k = lid % 16 * 4, line = band * 64 + slot;
  const float4 value = (float4)(tile[slot][k], tile[slot][k + 1], tile[slot][k + 2], tile[slot][k + 3]);
  if (line < ${lines} && first_k + k < args.padded_k)
    args.${side}_padded.StoreAligned<float4>(value, (set * ${lines} + line) * args.padded_k + first_k + k);
}
