-- Operators and built-ins on integers of 64 bits, which are pairs of words, the low one first.

local source = [[
uvec2 kiln_add_long(uvec2 x, uvec2 y) { return x + y + uvec2(0u, x.x + y.x < x.x); }

uvec2 kiln_sub_long(uvec2 x, uvec2 y) { return x - y - uvec2(0u, x.x < y.x); }

uvec2 kiln_mul_long(uvec2 x, uvec2 y) {
  return kiln_product_uint(x.x, y.x) + uvec2(0u, x.x * y.y + x.y * y.x);
}

// A word cannot be shifted by 32, so what crosses over is shifted in two steps.
uvec2 kiln_shl_long(uvec2 x, uint n) {
  uvec2 moved = x << (n & 31u);
  return n < 32u ? uvec2(moved.x, moved.y | x.x >> 1 >> (~n & 31u)) : uvec2(0u, moved.x);
}

uvec2 kiln_shr_ulong(uvec2 x, uint n) {
  uvec2 moved = x >> (n & 31u);
  return n < 32u ? uvec2(moved.x | x.y << 1 << (~n & 31u), moved.y) : uvec2(moved.y, 0u);
}

// All ones if x is negative, else zero.
uvec2 kiln_sign_long(uvec2 x) { return uvec2(int(x.y) >> 31); }

uvec2 kiln_shr_long(uvec2 x, uint n) {
  return kiln_shr_ulong(x ^ kiln_sign_long(x), n) ^ kiln_sign_long(x);
}

bool kiln_less_ulong(uvec2 x, uvec2 y) { return x.y == y.y ? x.x < y.x : x.y < y.y; }

bool kiln_less_long(uvec2 x, uvec2 y) { return x.y == y.y ? x.x < y.x : int(x.y) < int(y.y); }

// x, negated if y is negative.
uvec2 kiln_flip_long(uvec2 x, uvec2 y) {
  return kiln_sub_long(x ^ kiln_sign_long(y), kiln_sign_long(y));
}

uvec2 kiln_abs_long(uvec2 x) { return kiln_flip_long(x, x); }

uvec2 kiln_abs_ulong(uvec2 x) { return x; }

// The place of the highest bit that is set, or -1.
int kiln_top_bit(uvec2 x) { return x.y != 0u ? 32 + findMSB(x.y) : findMSB(x.x); }

// The quotient, and then the remainder.
uvec4 kiln_divide(uvec2 x, uvec2 y) {
  if ((x.y | y.y) == 0u) return uvec4(x.x / y.x, 0u, x.x % y.x, 0u);
  uvec2 quotient = uvec2(0u);
  for (int n = min(kiln_top_bit(x) - kiln_top_bit(y), 63); n >= 0; n--) {
    uvec2 part = kiln_shl_long(y, uint(n));
    bool fits = !kiln_less_ulong(x, part);
    quotient = kiln_shl_long(quotient, 1u) | uvec2(fits, 0u);
    if (fits) x = kiln_sub_long(x, part);
  }
  return uvec4(quotient, x);
}

uvec2 kiln_div_ulong(uvec2 x, uvec2 y) { return kiln_divide(x, y).xy; }

uvec2 kiln_rem_ulong(uvec2 x, uvec2 y) { return kiln_divide(x, y).zw; }

uvec2 kiln_div_long(uvec2 x, uvec2 y) {
  return kiln_flip_long(kiln_div_ulong(kiln_abs_long(x), kiln_abs_long(y)), x ^ y);
}

uvec2 kiln_rem_long(uvec2 x, uvec2 y) {
  return kiln_flip_long(kiln_rem_ulong(kiln_abs_long(x), kiln_abs_long(y)), x);
}

uvec2 kiln_add_sat_ulong(uvec2 x, uvec2 y) { return kiln_add_long(kiln_min_ulong(x, ~y), y); }

uvec2 kiln_sub_sat_ulong(uvec2 x, uvec2 y) { return kiln_sub_long(kiln_max_ulong(x, y), y); }

// The least long if x is negative, else the greatest.
uvec2 kiln_limit_long(uvec2 x) { return kiln_sign_long(x) ^ uvec2(~0u, 0x7fffffffu); }

uvec2 kiln_add_sat_long(uvec2 x, uvec2 y) {
  uvec2 sum = kiln_add_long(x, y);
  return int((sum.y ^ x.y) & (sum.y ^ y.y)) < 0 ? kiln_limit_long(x) : sum;
}

uvec2 kiln_sub_sat_long(uvec2 x, uvec2 y) {
  uvec2 difference = kiln_sub_long(x, y);
  return int((difference.y ^ x.y) & (x.y ^ y.y)) < 0 ? kiln_limit_long(x) : difference;
}

uvec2 kiln_mul_hi_ulong(uvec2 x, uvec2 y) {
  uvec2 a = kiln_add_long(kiln_product_uint(x.y, y.x), uvec2(kiln_mul_hi_uint(x.x, y.x), 0u));
  uvec2 b = kiln_add_long(kiln_product_uint(x.x, y.y), uvec2(a.x, 0u));
  return kiln_add_long(kiln_add_long(kiln_product_uint(x.y, y.y), uvec2(a.y, 0u)), uvec2(b.y, 0u));
}

uvec2 kiln_mul_hi_long(uvec2 x, uvec2 y) {
  uvec2 excess = kiln_add_long(x & kiln_sign_long(y), y & kiln_sign_long(x));
  return kiln_sub_long(kiln_mul_hi_ulong(x, y), excess);
}

uvec2 kiln_mad_sat_ulong(uvec2 x, uvec2 y, uvec2 z) {
  bool fits = kiln_mul_hi_ulong(x, y) == uvec2(0u);
  return fits ? kiln_add_sat_ulong(kiln_mul_long(x, y), z) : uvec2(~0u);
}

uvec2 kiln_mad_sat_long(uvec2 x, uvec2 y, uvec2 z) {
  uvec2 low = kiln_add_long(kiln_mul_long(x, y), z), carry = uvec2(kiln_less_ulong(low, z), 0u);
  uvec2 high = kiln_add_long(kiln_mul_hi_long(x, y), kiln_add_long(kiln_sign_long(z), carry));
  return high == kiln_sign_long(low) ? low : kiln_limit_long(high);
}
]]

local either = [[

uvec2 kiln_min_$name(uvec2 x, uvec2 y) { return kiln_less_$name(y, x) ? y : x; }

uvec2 kiln_max_$name(uvec2 x, uvec2 y) { return kiln_less_$name(x, y) ? y : x; }

uvec2 kiln_clamp_$name(uvec2 x, uvec2 low, uvec2 high) {
  return kiln_min_$name(kiln_max_$name(x, low), high);
}

uvec2 kiln_abs_diff_$name(uvec2 x, uvec2 y) {
  return kiln_sub_long(kiln_max_$name(x, y), kiln_min_$name(x, y));
}

uvec2 kiln_clz_$name(uvec2 x) { return uvec2(63 - kiln_top_bit(x), 0u); }

uvec2 kiln_ctz_$name(uvec2 x) {
  return uvec2(x.x != 0u ? kiln_ctz_uint(x.x) : 32u + kiln_ctz_uint(x.y), 0u);
}

uvec2 kiln_popcount_$name(uvec2 x) { return uvec2(bitCount(x.x) + bitCount(x.y), 0u); }

uvec2 kiln_hadd_$name(uvec2 x, uvec2 y) { return kiln_add_long(x & y, kiln_shr_$name(x ^ y, 1u)); }

uvec2 kiln_rhadd_$name(uvec2 x, uvec2 y) { return kiln_sub_long(x | y, kiln_shr_$name(x ^ y, 1u)); }

uvec2 kiln_rotate_$name(uvec2 x, uvec2 y) {
  return kiln_shl_long(x, y.x & 63u) | kiln_shr_ulong(x, (0u - y.x) & 63u);
}

uvec2 kiln_mad_hi_$name(uvec2 x, uvec2 y, uvec2 z) {
  return kiln_add_long(kiln_mul_hi_$name(x, y), z);
}
]]

return source .. either:gsub("%$name", "long") .. either:gsub("%$name", "ulong")
