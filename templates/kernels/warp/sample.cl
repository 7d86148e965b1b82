% -- Defines `between` and `sample`, which gives a slice of src at any place, by the op's interpolation and border.
% -- Returns a function that gives code for the whole number that is nearest to a place.
% include("kernels/filter/border.cl")
% include("kernels/sample/cubic.cl")
% local E = args.src.element
% local function nearest(place) return (ties == "up" and "floor(%s + 0.5f)" or "rint(%s)"):format(place) end
% prelude(function()
KILN_INLINE float4 border_pixel(KILN_PARAMS) {
  return ${E.float and "args.border_value" or ("rint(clamp(args.border_value, 0.0f, (float)%s))"):format(E.max)};
}

KILN_INLINE float4 tap(KILN_PARAMS, int column, int row, int s, int b) {
  return (column | row) < 0 ? border_pixel(KILN_ARGS) : args.src.Read<float>(column, row, s, b);
}

/* The weights of the pixels on an axis, for a place that is `part` past the one before it. */
KILN_INLINE float4 tap_weights(int interpolation, float part) {
  if (interpolation < 2) return (float4)(1 - part, part, 0, 0);
  const float a = -0.75f;
  return (float4)(cubic_weight(1 + part, a), cubic_weight(part, a), cubic_weight(1 - part, a), cubic_weight(2 - part, a));
}

/* Bilinear, for a place whose four pixels are inside. */
KILN_INLINE float4 between(KILN_PARAMS, float from_x, float from_y, int s, int b) {
  const int x = (int)from_x, y = (int)from_y;
  const float4 above = args.src.Read<float>(x, y, s, b), below = args.src.Read<float>(x, y + 1, s, b);
  const float4 high = above + (args.src.Read<float>(x + 1, y, s, b) - above) * (from_x - x);
  const float4 low = below + (args.src.Read<float>(x + 1, y + 1, s, b) - below) * (from_x - x);
  return high + (low - high) * (from_y - y);
}

${rare and "__attribute__((noinline))" or "KILN_INLINE"} float4 sample(KILN_PARAMS, float from_x, float from_y, int s, int b) {
  const int width = args.src.Width(), height = args.src.Height();
  // NaN goes far outside.
  float2 from = (float2)(from_x > -0x1p30f ? from_x : -0x1p30f, from_y > -0x1p30f ? from_y : -0x1p30f);
  from = (float2)(from.x < 0x1p30f ? from.x : 0x1p30f, from.y < 0x1p30f ? from.y : 0x1p30f);
  if (args.interpolation == 0) {
    const int2 at = convert_int2(${nearest("from")});
    return tap(KILN_ARGS, bordered(at.x, width, args.border), bordered(at.y, height, args.border), s, b);
  }
  const float2 part = from - floor(from);
  const int2 at = convert_int2(floor(from)) - (args.interpolation - 1);
  if (args.interpolation == 1 && (uint)at.x < (uint)(width - 1) && (uint)at.y < (uint)(height - 1)) {
    return between(KILN_ARGS, from.x, from.y, s, b);
  }
  const int taps = 2 * args.interpolation;
  if (args.border == 0 && (at.x <= -taps || at.x >= width || at.y <= -taps || at.y >= height)) return border_pixel(KILN_ARGS);
  const float4 across = tap_weights(args.interpolation, part.x);
  float4 down = tap_weights(args.interpolation, part.y), sum = 0;
% for k = 0, 3 do
  const int column${k} = bordered(at.x + ${k}, width, args.border);
% end
#pragma unroll 1
  for (int k = 0; k < taps; k++, down = down.yzwx) {
    const int row = bordered(at.y + k, height, args.border);
    float4 line = across.x * tap(KILN_ARGS, column0, row, s, b) + across.y * tap(KILN_ARGS, column1, row, s, b);
    if (taps > 2) line += across.z * tap(KILN_ARGS, column2, row, s, b) + across.w * tap(KILN_ARGS, column3, row, s, b);
    sum += down.x * line;
  }
  return sum;
}
% end)
% return nearest
