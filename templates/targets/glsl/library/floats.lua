-- Built-ins that take a float apart, compare it or round it. Their results are exact.

local source = [[
// Tests look at bits, since a driver may assume that there is no NaN and no infinity.
uint kiln_magnitude(float x) { return floatBitsToUint(x) & 0x7fffffffu; }

bool kiln_isnan_float(float x) { return kiln_magnitude(x) > 0x7f800000u; }

bool kiln_isinf_float(float x) { return kiln_magnitude(x) == 0x7f800000u; }

bool kiln_isfinite_float(float x) { return kiln_magnitude(x) < 0x7f800000u; }

bool kiln_isnormal_float(float x) { return kiln_magnitude(x) - 0x00800000u < 0x7f000000u; }

bool kiln_is_zero(float x) { return kiln_magnitude(x) < 0x00800000u; }

bool kiln_signbit_float(float x) { return floatBitsToInt(x) < 0; }

float kiln_from_half(uint bits) {
  float x = unpackHalf2x16(bits).x;
  return x;
}

float kiln_step_float(float edge, float x) {
  return float(kiln_isunordered_float(edge, x) || x >= edge);
}

bool kiln_isunordered_float(float x, float y) {
  return max(kiln_magnitude(x), kiln_magnitude(y)) > 0x7f800000u;
}

bool kiln_isordered_float(float x, float y) { return !kiln_isunordered_float(x, y); }

bool kiln_isnotequal_float(float x, float y) { return !kiln_isequal_float(x, y); }

float kiln_nan_uint(uint code) { return uintBitsToFloat(code | 0x7fc00000u); }

// x, negated if y has its sign bit.
float kiln_flip(float x, float y) {
  return uintBitsToFloat(floatBitsToUint(x) ^ (floatBitsToUint(y) & 0x80000000u));
}

float kiln_copysign_float(float x, float y) {
  return uintBitsToFloat(kiln_magnitude(x) | (floatBitsToUint(y) & 0x80000000u));
}

float kiln_sign_float(float x) {
  return kiln_isnan_float(x) ? 0.0 : kiln_copysign_float(x == 0.0 ? 0.0 : 1.0, x);
}

float kiln_maxmag_float(float x, float y) {
  if (kiln_isunordered_float(x, y) || abs(x) == abs(y)) return kiln_fmax_float(x, y);
  return abs(x) > abs(y) ? x : y;
}

float kiln_minmag_float(float x, float y) {
  if (kiln_isunordered_float(x, y) || abs(x) == abs(y)) return kiln_fmin_float(x, y);
  return abs(x) < abs(y) ? x : y;
}

float kiln_fdim_float(float x, float y) {
  return kiln_isunordered_float(x, y) ? NAN : x > y ? x - y : 0.0;
}

float kiln_nextafter_float(float x, float y) {
  if (kiln_isunordered_float(x, y)) return NAN;
  int from = floatBitsToInt(x), to = floatBitsToInt(y);
  if (from == to || (kiln_magnitude(x) | kiln_magnitude(y)) == 0u) return y;
  if (kiln_magnitude(x) == 0u) return kiln_flip(uintBitsToFloat(1u), y);
  return intBitsToFloat((from ^ to) >= 0 && to > from ? from + 1 : from - 1);
}

float kiln_round_float(float x) {
  KILN_PRECISE float rest = abs(x) - floor(abs(x));
  return kiln_copysign_float(floor(abs(x)) + (rest >= 0.5 ? 1.0 : 0.0), x);
}

float kiln_fract_float(float x, out float whole) {
  whole = floor(x);
  if (kiln_isnan_float(x) || x == 0.0) return x;
  return kiln_isinf_float(x) ? kiln_flip(0.0, x) : min(x - whole, 0.99999994);
}

float kiln_modf_float(float x, out float whole) {
  whole = kiln_copysign_float(trunc(x), x);
  return kiln_copysign_float(kiln_isinf_float(x) ? 0.0 : x - whole, x);
}

int kiln_exponent(float x) { return int(kiln_magnitude(x) >> 23) - 127; }

// 2 to the n. It is 0 for -127, and infinite for 128.
float kiln_two_to(int n) { return intBitsToFloat((n + 127) << 23); }

int kiln_ilogb_float(float x) {
  return kiln_is_zero(x) ? -0x7fffffff - 1 : kiln_isfinite_float(x) ? kiln_exponent(x) : 0x7fffffff;
}

float kiln_logb_float(float x) {
  return kiln_is_zero(x) ? -INF : kiln_isfinite_float(x) ? float(kiln_exponent(x)) : abs(x);
}

float kiln_frexp_float(float x, out int n) {
  n = kiln_isnormal_float(x) ? kiln_exponent(x) + 1 : 0;
  return intBitsToFloat(floatBitsToInt(x) - (n << 23));
}

float kiln_ldexp_float(float x, int n) {
  if (!kiln_isfinite_float(x)) return x;
  int e = kiln_exponent(x) + clamp(n, -300, 300);
  if (kiln_is_zero(x) || e < -126) return kiln_flip(0.0, x);
  return e > 127 ? kiln_flip(INF, x) : intBitsToFloat(floatBitsToInt(x) + (n << 23));
}

// The 24 bits of a normal float, as an integer.
uint kiln_significand(float x) { return floatBitsToUint(x) & 0x007fffffu | 0x00800000u; }

// |x| modulo |y|, by long division, eight bits at a time. The quotient wraps around.
float kiln_modulo(float x, float y, out uint quotient) {
  quotient = 0u;
  if (!kiln_isfinite_float(x) || kiln_isnan_float(y) || kiln_is_zero(y)) return NAN;
  if (abs(x) < abs(y)) return abs(x);
  uint rest = kiln_significand(x), divisor = kiln_significand(y);
  int left = kiln_exponent(x) - kiln_exponent(y);
  do {
    int bits = min(left, 8);
    quotient = (quotient << bits) + (rest << bits) / divisor;
    rest = (rest << bits) % divisor;
    left -= bits;
  } while (left > 0);
  return kiln_ldexp_float(float(rest), kiln_exponent(y) - 23);
}

float kiln_fmod_float(float x, float y) {
  uint quotient;
  return kiln_flip(kiln_modulo(x, y, quotient), x);
}

float kiln_remquo_float(float x, float y, out int quotient) {
  uint q;
  float rest = kiln_modulo(x, y, q);
  KILN_PRECISE float twice = rest + rest;
  bool up = !kiln_isinf_float(y) && (twice > abs(y) || twice == abs(y) && (q & 1u) != 0u);
  quotient = int((q + uint(up)) & 127u) * (kiln_signbit_float(x) == kiln_signbit_float(y) ? 1 : -1);
  return kiln_flip(up ? rest - abs(y) : rest, x);
}

float kiln_remainder_float(float x, float y) {
  int quotient;
  return kiln_remquo_float(x, y, quotient);
}
]]

local comparison = [[

bool kiln_%s_float(float x, float y) { return kiln_isordered_float(x, y) && x %s y; }
]]
for name, operator in pairs({
  isequal = "==",
  islessgreater = "!=",
  isless = "<",
  islessequal = "<=",
  isgreater = ">",
  isgreaterequal = ">=",
}) do
  source = source .. comparison:format(name, operator)
end

-- SPIR-V has NMin and NMax, which prefer a number to NaN.
local extreme = [[

#ifdef VULKAN
spirv_instruction(set = "GLSL.std.450", id = $id) float kiln_f$which_float(float x, float y);
#else
float kiln_f$which_float(float x, float y) {
  return kiln_isnan_float(x) ? y : kiln_isnan_float(y) ? x : $which(x, y);
}
#endif
]]
for which, id in pairs({ min = 79, max = 80 }) do
  source = source .. extreme:gsub("%$(%l+)", { which = which, id = id })
end

return source
