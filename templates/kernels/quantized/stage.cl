% -- Copies src into `staged` as bytes, which are signed unless `unsigned_rows`. Floats are quantised on the way.
% -- The border holds the zero point, and each group's channels are followed by zeros up to its pitch, so that the
% -- product checks no bounds. The first two words are the zero point and the scale.
% local index = require("kernels.tiled.index")
% local floats = args.src.element.float
% local T, shift = floats and "float" or "int", (args.src.element.signed and not floats and 128 or 0) - (params.unsigned_rows and 0 or 128)
% local aligned = class.gpu and " && src.row_alignment >= 16 && staged_channels * src.element_size % 16 == 0" or ""
% prelude(function()
%   include("kernels/quantized/place.cl", { name = "padded", sizes = { "padded_w", "padded_h", "padded_d" } })
%   if floats then
KILN_INLINE float divide(float a, float b) {
%     include("kernels/float_division.cl", { a = "a", b = "b", F = "float" })
  return quotient;
}
%   end
% end)
% if floats then
float2 reach = 0;
#pragma unroll 8
for (int part = 0; part < args.range_parts; part++) reach = fmax(reach, args.ranges.LoadAligned<float2>(2 * part));
const float step = divide(reach.x + reach.y, 255.0f), scale = step > 0 ? step : 1.0f;
const int zero = (int)rint(fmin(divide(reach.x, scale), 255.0f));
% else
const float scale = args.src_scale.Present() ? args.src_scale.Load<float>(0) : 1.0f;
const int zero = args.src_zero_point.Present() ? args.src_zero_point.Load<int>(0) : 0;
% end
if (first == 0) args.staged.StoreAligned<int2>((int2)(zero + ${shift}, as_int(scale)), 0);

const int end = min(first + ${stage_runs}, args.staged_runs);
for (int run = first; run < end;) {
  const int line = ${index.quotient(_ENV, "run", "group_pitch / 4")}, pixel = ${index.quotient(_ENV, "line", "staged_groups")};
  int4 p = padded_place(KILN_ARGS, pixel);
  bool inside = true;
% for _, axis in ipairs(index.spatial(3)) do
%   local at, spread = "p." .. axis.name, "input_dilation_" .. axis.name
  ${at} -= ${uniform(axis.pad)};
%   if known(spread .. " == 1") ~= 1 then
  inside &= ${at} >= 0 && ${at} % ${uniform(spread)} == 0;
  ${at} = max(${at}, 0) / ${uniform(spread)};
%   end
  inside &= ${at} >= 0 && ${at} < ${uniform("src." .. axis.size)};
% end
  const int stride = ${uniform("src.strides[-1]")}, line_start = line * (args.group_pitch / 4);
  const int start = inside ? ${index.offset(_ENV, "src", "p")} + (line - pixel * args.staged_groups) * args.staged_channels * stride : 0;
  for (const int line_end = min(end, line_start + args.group_pitch / 4); run < line_end; run++) {
    const int channel = 16 * (run - line_start), left = args.staged_channels - channel;
    int16 bytes = zero;
    if (inside) {
      ${T}16 value;
      if (left >= 16 && ${uniform("src.strides[-1] == 1" .. aligned)}) {
        value = args.src.${class.gpu and "LoadAligned" or "Load"}<${T}16>(start + channel);
      } else {
% for lane = 0, 15 do
        value.s${("%x"):format(lane)} = left > ${lane} ? args.src.Load<${T}>(start + (channel + ${lane}) * stride) : 0;
% end
      }
% if floats then
      const float16 scales = scale;
%   include("kernels/float_division.cl", { a = "value", b = "scales", F = "float16" })
%   if class.gpu or backend ~= "opencl" then
      bytes = clamp(convert_int16(rint(quotient)) + zero, (int16)0, (int16)255);
%   else
%     -- A CPU driver's rint is slow. This sum has the rounded quotient in its low bits.
      bytes = clamp(as_int16(quotient + 12582912.0f) - (0x4b400000 - zero), (int16)0, (int16)255);
%   end
% else
      bytes = value;
% end
    }
    bytes = (bytes + ${shift}) & ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) < left);
    args.staged.StoreAligned<int4>(as_int4(convert_uchar16(bytes)), args.header + 4 * run);
  }
}
