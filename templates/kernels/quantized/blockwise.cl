% -- A team sums `block_rows` rows by four outputs. Its members take turns with 16 weights of each output, where they lie.
% -- A CPU keeps a sum for each of the 16, since adding across a vector is slow there.
% local index = require("kernels.tiled.index")
% local S = team == 1 and "float16" or "float"
% local load = class.gpu and "LoadAligned" or "Load"
% prelude(function()
% include("kernels/quantized/place.cl", { name = "src", sizes = { "src.width", "src.height", "src.depth" } })
KILN_INLINE float total(float16 v) {
  const float4 quarters = v.s0123 + v.s4567 + v.s89ab + v.scdef;
  return quarters.x + quarters.y + quarters.z + quarters.w;
}

KILN_INLINE float16 weights_at(KILN_PARAMS, int output, int k) {
  const __global uchar *bytes = args.weights.GetPtr() + (output * ${uniform("weights.strides[0]")} + k / 8 * args.bits);
  const uint16 lane = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  uint16 numbers;
  if (args.bits == 8) numbers = convert_uint16(as_uchar16(*(const __global uint4 *)bytes));
  else if (args.bits == 4) numbers = (*(const __global uint2 *)bytes).s0000000011111111 >> (lane % 8 * 4) & 15;
  else numbers = (uint16)(*(const __global uint *)bytes) >> (lane * 2) & 3;
  const int block = ${index.quotient(_ENV, "k", "block")};
% local function at(name) return ("output * %s + block * %s"):format(uniform(name .. ".strides[-2]"), uniform(name .. ".strides[-1]")) end
  const float zero = args.zero_points.Present() ? args.zero_points.Load<float>(${at("zero_points")}) : (float)(1 << (args.bits - 1));
  return (convert_float16(as_int16(numbers)) - zero) * args.scales.Load<float>(${at("scales")});
}

KILN_INLINE float16 inputs_at(KILN_PARAMS, int start, int k) {
  const int left = args.src.Channels() - k;
  if (${uniform("src.strides[-1] == 1" .. (class.gpu and " && src.row_alignment >= 16" or ""))} && (${uniform("src.channels % 16 == 0")} || left >= 16))
    return args.src.${load}<float16>(start + k);
  float16 value;
% for lane = 0, 15 do
  value.s${("%x"):format(lane)} = left > ${lane} ? args.src.Load<float>(start + (k + ${lane}) * ${uniform("src.strides[-1]")}) : 0.0f;
% end
  return value;
}
% end)
% if team == 1 then
if (s >= args.dst.Slices()) return;
% end
int starts[${block_rows}];
${S} sums[${block_rows}][4];
#pragma unroll
for (int i = 0; i < ${block_rows}; i++) {
  const int4 p = src_place(KILN_ARGS, min(first_row + i, args.rows - 1));
  starts[i] = ${index.offset(_ENV, "src", "p")};
  sums[i][0] = sums[i][1] = sums[i][2] = sums[i][3] = 0.0f;
}
for (int k = 16 * member; k < args.src.Channels(); k += ${16 * team}) {
  float16 x[${block_rows}];
#pragma unroll
  for (int i = 0; i < ${block_rows}; i++) x[i] = inputs_at(KILN_ARGS, starts[i], k);
#pragma unroll
  for (int j = 0; j < 4; j++) {
    const float16 w = weights_at(KILN_ARGS, min(4 * s + j, args.outputs - 1), k);
#pragma unroll
    for (int i = 0; i < ${block_rows}; i++) sums[i][j] += ${team == 1 and "x[i] * w" or "total(x[i] * w)"};
  }
}

% if team == 1 then
float4 results[${block_rows}];
#pragma unroll
for (int i = 0; i < ${block_rows}; i++) results[i] = (float4)(total(sums[i][0]), total(sums[i][1]), total(sums[i][2]), total(sums[i][3]));
% else
__local float4 shares[${group_slices}][${block_rows}][${team + 1}];
const int own = get_local_id(1);
#pragma unroll
for (int i = 0; i < ${block_rows}; i++) shares[own][i][member] = (float4)(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
barrier(CLK_LOCAL_MEM_FENCE);
if (s >= args.dst.Slices()) return;
% end
for (int i = member; i < min(${block_rows}, args.rows - first_row); i += ${team}) {
  float4 value = args.bias.Present() ? args.bias.Read<float>(0, 0, 0, s, 0) : (float4)(0.0f);
% if team == 1 then
  value += results[i];
% else
  for (int j = 0; j < ${team}; j++) value += shares[own][i][j];
% end
  const int4 p = src_place(KILN_ARGS, first_row + i);
  args.dst.Write<float>(value, p.x, p.y, p.z, s, p.w);
}
