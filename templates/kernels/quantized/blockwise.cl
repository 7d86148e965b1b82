% -- What the kernels for weights in blocks share: 16 weights or inputs as floats, from a k that 16 divides.
% local index = require("kernels.tiled.index")
% prelude(function()
% include("kernels/quantized/place.cl", { name = "src", sizes = { "src.width", "src.height", "src.depth" } })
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
    return args.src.${class.gpu and "LoadAligned" or "Load"}<float16>(start + k);
  float16 value;
% for lane = 0, 15 do
  value.s${("%x"):format(lane)} = left > ${lane} ? args.src.Load<float>(start + (k + ${lane}) * ${uniform("src.strides[-1]")}) : 0.0f;
% end
  return value;
}

% -- Where a row starts in src. One past the end gives the last.
KILN_INLINE int row_start(KILN_PARAMS, int row) {
  const int4 p = src_place(KILN_ARGS, min(row, args.rows - 1));
  return ${index.offset(_ENV, "src", "p")};
}

KILN_INLINE void store(KILN_PARAMS, float4 sums, int row, int s) {
  const int4 p = src_place(KILN_ARGS, row);
  if (args.bias.Present()) sums += args.bias.Read<float>(0, 0, 0, s, 0);
  args.dst.Write<float>(sums, p.x, p.y, p.z, s, p.w);
}
% end)
