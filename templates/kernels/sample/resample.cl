% -- A work-item fills a slice. Its weights are made as it goes, and divided by their sum.
% include("kernels/sample/cubic.cl")
% prelude(function()
KILN_INLINE float4 filtered(KILN_PARAMS, int to, int x, int y, int z, int s, int b) {
  const float dividend = to * args.gain + args.lead;
% include("kernels/float_division.cl", { a = "dividend", b = "args.divisor", F = "float" })
  const float at = quotient + args.shift;
  int first = (int)floor(at - args.reach) + 1, last = (int)ceil(at + args.reach) - 1;
  if (args.mode == 0) {
    const float slack = args.rounding < 2 ? 0.5f : 0.0f;
    first = last = clamp((int)(args.rounding == 1 || args.rounding == 2 ? floor(at + slack) : ceil(at - slack)), 0, args.given - 1);
  }
  float4 sum = 0;
  float total = 0;
  for (int tap = first; tap <= last; tap++) {
    const int from = clamp(tap, 0, args.given - 1);
    const float distance = fabs(tap - at) * args.narrowing;
    float weight = args.mode == 0 ? 1 : args.mode == 1 ? 1 - distance : cubic_weight(distance, args.cubic_a);
    if (args.exclude_outside && from != tap) weight = 0;
    total += weight;
    if (args.along == -1)
      sum.x += weight * args.src.ReadPerChannel<float>(x, y, z, from, b);
    else
      sum += weight * args.src.Read<float>(
          args.along == -2 ? from : x, args.along == -3 ? from : y, args.along == -4 ? from : z, s, args.along == -5 ? from : b);
  }
  return total != 0 ? sum / total : sum;
}
% end)
% include("kernels/move/row.cl", { out = args.dst })
float4 value = 0;
for (int lane = 0; lane < (args.along == -1 ? 4 : 1); lane++) {
  const int c = min(4 * s + lane, args.dst.Channels() - 1);
  const int to = args.along == -1 ? c : args.along == -2 ? x : args.along == -3 ? y : args.along == -4 ? z : b;
  const float4 found = filtered(KILN_ARGS, to, x, y, z, s, b);
  value = args.along == -1 ? (float4)(value.yzw, found.x) : found;
}
args.dst.Write<float>(value, x, y, z, s, b);
