% -- Each axis has one, two or four taps, by the mode. A pixel is the weighted sum over all their combinations.
% include("kernels/sample/cubic.cl")
% prelude(function()
typedef struct { int pixel[4]; float weight[4]; } taps;

/* The pixel that stands for a position outside an axis, or -1 for zero. */
KILN_INLINE int padded(KILN_PARAMS, int at, int size) {
  if ((uint)at < (uint)size) return at;
  if (args.padding < 2) return args.padding == 0 ? -1 : clamp(at, 0, size - 1);
  const int skipped = args.align_corners ? 0 : 1, period = max(2 * (size - 1 + skipped), 1);
  at = (at < 0 ? -at - skipped : at) % period;
  return min(at, period - skipped - at);
}

KILN_INLINE taps find_taps(KILN_PARAMS, float place, int size) {
  float at = args.align_corners ? (place + 1) * 0.5f * (size - 1) : ((place + 1) * size - 1) * 0.5f;
  at = fmin(fmax(at, -0x1p30f), 0x1p30f);
  const float first = args.mode == 0 ? rint(at) : floor(at) - (args.mode - 1);
  taps found;
#pragma unroll
  for (int t = 0; t < 4; t++) {
    if (t >= args.tap_count) break;
    const float distance = fabs(at - floor(at) + (args.mode - 1 - t));
    found.pixel[t] = padded(KILN_ARGS, (int)first + t, size);
    found.weight[t] = args.mode == 0 ? 1 : args.mode == 1 ? 1 - distance : cubic_weight(distance, -0.75f);
  }
  return found;
}
% end)
% local each_slice = include("kernels/sample/block.cl")
% local deep = args.dst.axes == "bdhwc"
% local z = deep and "z, " or ""
const float4 place = args.grid.Read<float>(x, y, ${z}0, b);
const taps across = find_taps(KILN_ARGS, place.x, args.src.Width());
const taps down = find_taps(KILN_ARGS, place.y, args.src.Height());
% if deep then
const taps inward = find_taps(KILN_ARGS, place.z, args.src.Depth());
% end
for (int tap = 0; tap < args.tap_count * args.tap_count${deep and " * args.tap_count" or ""}; tap++) {
  const int u = tap & (args.tap_count - 1), v = (tap >> args.mode) & (args.tap_count - 1);
  const int from_x = across.pixel[u], from_y = down.pixel[v];
% if deep then
  const int w = tap >> 2 * args.mode, from_z = inward.pixel[w];
% end
  if ((from_x | from_y${deep and " | from_z" or ""}) < 0) continue;
  const float weight = across.weight[u] * down.weight[v]${deep and " * inward.weight[w]" or ""};
% each_slice(("@sum += weight * args.src.Read<float>(from_x, from_y, %s@s, b)"):format(deep and "from_z, " or ""))
}
% each_slice(("args.dst.Write<float>(@sum, x, y, %s@s, b)"):format(z))
