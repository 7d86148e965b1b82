% -- Turns one slice of a head. The kernel defines `read_slice` and `read_channel`, which take the token, the head and a place in it.
% prelude(function()
// The cosine and the sine of a pair's angle. Whole turns overflow and are gone, and the nearest quarter only swaps and negates, which
// leaves so little that Taylor's series will do. A CPU driver's `sinpi` takes many times as long.
KILN_INLINE void find_angles(KILN_PARAMS, int4 pair, uint position, float4 *cosine, float4 *sine) {
  const int4 i = min(pair, max(args.pairs - 1, 0));
  const uint8 rate = (uint8)(args.rates.Read(i.x), args.rates.Read(i.y), args.rates.Read(i.z), args.rates.Read(i.w));
  const uint4 turns = rate.odd * position + mul_hi(rate.even, (uint4)(position)), quarter = (turns + (1u << 29)) >> 30;
  const float4 x = convert_float4(as_int4(turns - (quarter << 30))) * (M_PI_F * 0x1p-31f), xx = x * x;
  const float4 even = 1.0f + xx * (-1.0f / 2 + xx * (1.0f / 24 + xx * (-1.0f / 720 + xx * (1.0f / 40320))));
  const float4 odd = x + x * xx * (-1.0f / 6 + xx * (1.0f / 120 + xx * (-1.0f / 5040 + xx * (1.0f / 362880))));
  const float4 sign = quarter >= 2 ? (float4)(-1.0f) : 1.0f;
  *cosine = sign * ((quarter & 1) != 0 ? -odd : even), *sine = sign * ((quarter & 1) != 0 ? even : odd);
}

KILN_INLINE float4 turn_slice(KILN_PARAMS, int token, int head, int s) {
  const int4 channel = 4 * s + (int4)(0, 1, 2, 3), is_first = channel < args.pairs;
  const int4 pair = args.neighbours ? channel >> 1 : is_first ? channel : channel - args.pairs;
  const float4 own = read_slice(KILN_ARGS, token, head, s);
  float4 other = (float4)(-own.y, own.x, -own.w, own.z), cosine, sine;
  if (!args.neighbours) {
    const int4 partner = is_first ? channel + args.pairs : min(pair, args.pairs);
    if (args.pairs % 4 == 0) other = read_slice(KILN_ARGS, token, head, partner.x / 4);
    else other = (float4)(read_channel(KILN_ARGS, token, head, partner.x), read_channel(KILN_ARGS, token, head, partner.y),
                          read_channel(KILN_ARGS, token, head, partner.z), read_channel(KILN_ARGS, token, head, partner.w));
    other = is_first ? -other : other;
  }
  find_angles(KILN_ARGS, pair, (uint)args.position + token, &cosine, &sine);
  return channel < 2 * args.pairs ? own * cosine + other * sine : own;
}
% end)
