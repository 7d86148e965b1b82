% -- The roots of unity that fft.cl needs, and Bluestein's chirp.
% prelude(function()
/* exp(-2 pi i k / period). Whole quarter turns are taken out as integers, so a long period loses no digits. */
KILN_INLINE float2 root(int k, int period) {
  const int quarters = (8 * k + period) / (2 * period);
  const float angle = (float)(4 * k - quarters * period) / period * M_PI_2_F;
  const float2 rest = (float2)(cos(angle), -sin(angle));
  const float2 turned = quarters & 1 ? (float2)(rest.y, -rest.x) : rest;
  return quarters & 2 ? -turned : turned;
}
% end)
args.twiddles.Write(root(i, args.m), i);
if (args.chirped && i < args.n) args.chirp.Write(root((int)((long)i * i % (2 * args.n)), 2 * args.n), i);
