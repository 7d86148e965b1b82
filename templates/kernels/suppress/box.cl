% -- A box is its least corner, then its greatest.
% prelude(function()
KILN_INLINE float4 read_box(KILN_PARAMS, int line, int position) {
  const int at = line / args.classes * ${uniform("boxes.strides[0]")} + position * ${uniform("boxes.strides[1]")};
  const int step = ${uniform("boxes.strides[2]")};
  const float2 a = (float2)(args.boxes.Load<float>(at), args.boxes.Load<float>(at + step));
  const float2 b = (float2)(args.boxes.Load<float>(at + 2 * step), args.boxes.Load<float>(at + 3 * step));
  return args.centred ? (float4)(a - 0.5f * b, a + 0.5f * b) : (float4)(fmin(a, b), fmax(a, b));
}

KILN_INLINE bool overlaps(float4 a, float4 b, float threshold) {
  const float2 side = min(a.hi, b.hi) - max(a.lo, b.lo);
  if (!(side.x > 0 && side.y > 0)) return false;
  const float both = side.x * side.y, either = (a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - both;
% include("kernels/float_division.cl", { a = "both", b = "either", F = "float" })
  return quotient > threshold;
}
% end)
