-- Sines, tangents and their inverses. GLSL's own promise only about 11 bits.
--
-- An angle is reduced to a count of quarter turns and a rest of at most an eighth of a turn.

return [[
// Multiplies |x| by 2/pi in integers, with the 96 bits of it that matter at this exponent.
// That is exact for any float, whatever the driver does to their arithmetic.
float kiln_reduce(float x, out uint quarters) {
  const uint bits[8] = uint[](0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u,
                              0x3c439041u, 0xfe5163abu);
  quarters = 0u;
  if (!kiln_isfinite_float(x)) return NAN;
  if (abs(x) < 0.785398163) return abs(x);
  int start = kiln_exponent(x) + 7, i = start >> 5, shift = start & 31;
  uvec3 window = uvec3(bits[i], bits[i + 1], bits[i + 2]) << shift
      | uvec3(bits[i + 1], bits[i + 2], bits[i + 3]) >> 1 >> (31 - shift);
  uint digits = kiln_significand(x);
  uvec2 outer = uvec2(kiln_mul_hi_uint(digits, window.z), digits * window.x);
  uvec2 turns = kiln_add_long(kiln_product_uint(digits, window.y), outer);
  quarters = (turns.y + 0x20000000u) >> 30;
  uvec2 rest = kiln_shl_long(turns, 2u), size = kiln_abs_long(rest);
  int zeros = 31 - findMSB(size.y);
  uint radians = kiln_mul_hi_uint(kiln_shl_long(size, uint(zeros)).y, 0xc90fdaa2u);
  return kiln_flip(float(radians) * kiln_two_to(-31 - zeros), uintBitsToFloat(rest.y));
}

// The same for |x| times pi.
float kiln_reduce_pi(float x, out uint quarters) {
  float a = min(abs(x), 16777216.0), n = roundEven(2.0 * a);
  quarters = uint(n);
  KILN_PRECISE float rest = a - 0.5 * n, radians = rest * 3.14159265;
  return kiln_isfinite_float(x) ? radians : NAN;
}

float kiln_sine(float r, uint quarters) {
  float z = r * r;
  float sine = r + r * z * (POLYNOMIAL(z, -0.16666655, 0.008332188, -1.95181e-4));
  float cosine = POLYNOMIAL(z, 1.0, -0.5, 0.041666646, -0.0013887311, 2.4432553e-5);
  return kiln_flip((quarters & 1u) == 0u ? sine : cosine, uintBitsToFloat(quarters << 30));
}

float kiln_tangent(float r, uint quarters) {
  float z = r * r;
  float t = r + r * z * (POLYNOMIAL(z, 0.33333156, 0.13338834, 0.053408384, 0.024440618,
                                    0.0031028492, 0.009395664));
  return (quarters & 1u) == 0u ? t : -1.0 / t;
}

float kiln_sincos_float(float x, out float cosine) {
  uint quarters;
  float r = kiln_reduce(x, quarters);
  cosine = kiln_sine(r, quarters + 1u);
  return kiln_flip(kiln_sine(r, quarters), x);
}

float kiln_sin_float(float x) {
  float cosine;
  return kiln_sincos_float(x, cosine);
}

float kiln_cos_float(float x) {
  float cosine;
  kiln_sincos_float(x, cosine);
  return cosine;
}

float kiln_tan_float(float x) {
  uint quarters;
  float r = kiln_reduce(x, quarters);
  return kiln_flip(kiln_tangent(r, quarters), x);
}

float kiln_sinpi_float(float x) {
  uint quarters;
  float r = kiln_reduce_pi(x, quarters), result = kiln_sine(r, quarters);
  return kiln_flip(kiln_is_zero(result) ? 0.0 : result, x);
}

float kiln_cospi_float(float x) {
  uint quarters;
  float r = kiln_reduce_pi(x, quarters), result = kiln_sine(r, quarters + 1u);
  return kiln_is_zero(result) ? 0.0 : result;
}

float kiln_tanpi_float(float x) {
  uint quarters;
  float r = kiln_reduce_pi(x, quarters);
  float exact = kiln_flip((quarters & 1u) == 0u ? 0.0 : INF, uintBitsToFloat(quarters << 30));
  return kiln_flip(kiln_is_zero(r) ? exact : kiln_tangent(r, quarters), x);
}

// Even these are bound to a relative error, which GLSL's own exceed near their zeros.
float kiln_half_sin_float(float x) { return kiln_sin_float(x); }

float kiln_half_cos_float(float x) { return kiln_cos_float(x); }

float kiln_half_tan_float(float x) { return kiln_tan_float(x); }

// asin(|x|) up to 1/2, and above that acos(|x|) / 2.
float kiln_arcsine(float x) {
  float a = abs(x), z = a > 0.5 ? 0.5 - 0.5 * a : a * a, s = a > 0.5 ? kiln_sqrt_float(z) : a;
  return s + s * z * (POLYNOMIAL(z, 0.16666752, 0.074953094, 0.04546915, 0.024184778, 0.042158306));
}

float kiln_asin_float(float x) {
  float angle = kiln_arcsine(x);
  return kiln_flip(abs(x) > 0.5 ? 1.57079633 - 2.0 * angle : angle, x);
}

float kiln_acos_float(float x) {
  float angle = kiln_flip(kiln_arcsine(x), x);
  return x > 0.5 ? 2.0 * angle : x < -0.5 ? 3.14159265 + 2.0 * angle : 1.57079633 - angle;
}

// atan(t) for t up to 1, or if `steep`, atan(1 / t).
float kiln_arctangent(float t, bool steep) {
  float z = t * t;
  float angle = t + t * z * (POLYNOMIAL(z, -0.33333153, 0.19993769, -0.14211024, 0.10665893,
                                        -0.075519934, 0.043209426, -0.01636652, 0.0029203598));
  return steep ? 1.57079633 - angle : angle;
}

float kiln_atan_float(float x) {
  float a = abs(x);
  return kiln_flip(kiln_arctangent(a > 1.0 ? 1.0 / a : a, a > 1.0), x);
}

float kiln_atan2_float(float y, float x) {
  float large = max(abs(x), abs(y)), small = min(abs(x), abs(y));
  // Division is accurate only for divisors up to 2 to the 126.
  KILN_PRECISE vec2 v = vec2(small, large) * (large > 1e37 && small > 1.0 ? 0.25 : 1.0);
  float angle = kiln_arctangent(v.x / v.y, abs(y) > abs(x));
  if (small == large) angle = kiln_is_zero(large) ? 0.0 : 0.785398163;
  if (kiln_signbit_float(x)) angle = 3.14159265 - angle;
  return kiln_isunordered_float(x, y) ? NAN : kiln_flip(angle, y);
}

float kiln_asinpi_float(float x) { return kiln_asin_float(x) * 0.318309886; }

float kiln_acospi_float(float x) { return kiln_acos_float(x) * 0.318309886; }

float kiln_atanpi_float(float x) { return kiln_atan_float(x) * 0.318309886; }

float kiln_atan2pi_float(float y, float x) { return kiln_atan2_float(y, x) * 0.318309886; }
]]
