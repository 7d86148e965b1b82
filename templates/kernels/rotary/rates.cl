% -- How far a pair turns from one position to the next, as a 64-bit fraction of a turn. A float's 24 bits would leave the angle
% -- at position 100,000 wrong in its third digit, and shaders have neither doubles nor sums that keep their order.
% local function wide(name)
%   return ("upsample((uint)%s, (uint)%s << 16 | (uint)%s)"):format(uniform(name .. " >> 32"), uniform(name .. " >> 16 & 65535"), uniform(name .. " & 65535"))
% end
ulong rate = ${wide("first_rate")}; // With 8 bits before the point.
for (int i = 0; i < pair; i++) rate = mul_hi(rate, ${wide("ratio")} << 2);
int shift = 8;
if (args.divisors.Present()) {
  const uint bits = as_uint(args.divisors.ReadPerChannel(0, 0, pair));
  const ulong mantissa = (bits & 0x7fffff) | 0x800000;
  rate = (rate / mantissa << 23) + (rate % mantissa << 23) / mantissa;
  shift -= (int)(bits >> 23 & 255) - 127;
}
rate = shift < 0 ? rate >> min(-shift, 63) : rate << min(shift, 63);
args.rates.Write((uint2)((uint)rate, (uint)(rate >> 32)), pair);
