-- Exponentials, logarithms, powers, roots and hyperbolic functions.
--
-- A `wide` number is the sum of a vec2: 12 leading bits, and the rest. The product of two leading
-- parts is exact, which stands in for the fused multiply-add that GLSL does not promise.

return [[
float kiln_leading(float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

vec2 kiln_wide(float x) {
  KILN_PRECISE float rest = x - kiln_leading(x);
  return vec2(kiln_leading(x), rest);
}

// The first part of the result has 24 bits.
vec2 kiln_wide_product(vec2 a, vec2 b) {
  KILN_PRECISE vec2 product = vec2(a.x * b.x, a.x * b.y + a.y * (b.x + b.y));
  return product;
}

// e to the r times 2 to the n, for r from 0 to ln 2 and n from -127 to 128.
float kiln_exp_reduced(float r, float n) {
  float p = POLYNOMIAL(r, 1.0, 1.0, 0.50000226, 0.1666321, 0.041854374, 0.00786926, 0.0019120761);
  return p * kiln_two_to(int(n));
}

float kiln_exp_float(float x) {
  float a = clamp(x, -88.0, 89.0), n = floor(a * 1.44269504);
  KILN_PRECISE float r = (a - n * 0.693115234375) - n * 3.1946183e-5;
  return kiln_isnan_float(x) ? x : kiln_exp_reduced(r, n);
}

// 2 to the sum of both parts.
float kiln_exp2_wide(vec2 t) {
  float sum = t.x + t.y, n = clamp(floor(sum), -127.0, 127.0);
  KILN_PRECISE float r = ((t.x - n) + t.y) * 0.693147181;
  return sum > 128.5 ? INF : sum < -127.0 ? 0.0 : kiln_exp_reduced(r, n);
}

float kiln_exp2_float(float x) {
  float a = clamp(x, -127.0, 128.0), n = floor(a);
  KILN_PRECISE float r = (a - n) * 0.693147181;
  return kiln_isnan_float(x) ? x : kiln_exp_reduced(r, n);
}

float kiln_exp10_float(float x) {
  vec2 t = kiln_wide_product(kiln_wide(clamp(x, -40.0, 40.0)), vec2(3.3212890625, 6.390324e-4));
  return kiln_isnan_float(x) ? x : kiln_exp2_wide(t);
}

float kiln_expm1_float(float x) {
  if (kiln_isnan_float(x) || abs(x) < 1e-8) return x;
  if (x > 40.0) return kiln_exp_float(x);
  float a = max(x, -20.0), n = trunc(a * 1.44269504), scale = kiln_two_to(int(n));
  KILN_PRECISE float r = (a - n * 0.693115234375) - n * 3.1946183e-5;
  float p = POLYNOMIAL(r, 0.5, 0.16666672, 0.041666646, 0.008332661, 0.0013889764, 2.0091268e-4,
                       2.4837487e-5);
  KILN_PRECISE float result = scale * (r + r * r * p) + (scale - 1.0);
  return result;
}

// x is (1 + f) times 2 to the n, with 1 + f between the roots of 1/2 and 2. Returns f.
float kiln_log_split(float x, out float n) {
  int e = (floatBitsToInt(x) - 0x3f3504f3) >> 23;
  n = float(e);
  KILN_PRECISE float f = intBitsToFloat(floatBitsToInt(x) - (e << 23)) - 1.0;
  return f;
}

// ln(1 + f) - f
float kiln_log_tail(float f) {
  return f * f * (POLYNOMIAL(f, -0.5, 0.33333316, -0.2500081, 0.20002301, -0.16624558, 0.14180948,
                             -0.13128504, 0.12882942, -0.078616634));
}

// `usual` if x is positive and finite, and else what any logarithm of x is.
float kiln_log_or(float x, float usual) {
  float unusual = kiln_is_zero(x) ? -INF : kiln_signbit_float(x) ? NAN : x;
  return floatBitsToUint(x) - 0x00800000u < 0x7f000000u ? usual : unusual;
}

float kiln_log_float(float x) {
  float n, f = kiln_log_split(x, n);
  return kiln_log_or(x, n * 0.693147181 + (f + kiln_log_tail(f)));
}

float kiln_log2_float(float x) {
  float n, f = kiln_log_split(x, n), tail = kiln_log_tail(f);
  KILN_PRECISE float result = n + (f + (tail + (f + tail) * 0.442695041));
  return kiln_log_or(x, result);
}

float kiln_log10_float(float x) {
  float n, f = kiln_log_split(x, n), tail = kiln_log_tail(f);
  KILN_PRECISE float small = n * 4.605039e-6 + tail * 0.434294482 - f * 0.065705518;
  KILN_PRECISE float result = n * 0.301025390625 + (f * 0.5 + small);
  return kiln_log_or(x, result);
}

// Even these are bound to a relative error, which GLSL's own exceed near 1.
float kiln_half_log_float(float x) { return kiln_log_float(x); }

float kiln_half_log2_float(float x) { return kiln_log2_float(x); }

float kiln_half_log10_float(float x) { return kiln_log10_float(x); }

float kiln_log1p_float(float x) {
  if (abs(x) < 1e-8) return x;
  KILN_PRECISE float sum = 1.0 + x, lost = x < 1e8 ? (x - (sum - 1.0)) / sum : 0.0;
  float n, f = kiln_log_split(sum, n);
  if (n == 0.0) f = x, lost = 0.0;
  float tail = kiln_log_tail(f);
  KILN_PRECISE float result = (n * 0.693115234375 + f) + (tail + (lost + n * 3.1946183e-5));
  return kiln_log_or(sum, result);
}

// ln(1 + f) is 2 atanh(s), where s is f / (2 + f). The remainder of that division corrects s.
vec2 kiln_log2_wide(float x) {
  float n, f = kiln_log_split(x, n), inverse = 1.0 / (2.0 + f), s = kiln_leading(f * inverse);
  vec2 parts = kiln_wide(f);
  KILN_PRECISE float low = (((f - 2.0 * s) - s * parts.x) - s * parts.y) * inverse;
  float z = (s + low) * (s + low);
  float tail = (s + low) * z * (POLYNOMIAL(z, 0.3333333, 0.20000486, 0.14249384, 0.12139933));
  vec2 t = kiln_wide_product(vec2(s, low + tail), vec2(2.884765625, 6.244568e-4));
  float high = kiln_leading(n + t.x + t.y);
  KILN_PRECISE float rest = ((n - high) + t.x) + t.y;
  return vec2(high, rest);
}

// |x| to the y, which is finite. The sign is that of x if `odd`.
float kiln_power(float x, vec2 y, bool odd) {
  float result = kiln_exp2_wide(kiln_wide_product(y, kiln_log2_wide(abs(x))));
  if (!kiln_isnormal_float(x)) result = kiln_is_zero(x) == (y.x < 0.0) ? INF : 0.0;
  return kiln_isnan_float(x) ? x : kiln_flip(result, odd ? x : 0.0);
}

float kiln_pow_float(float x, float y) {
  if (floatBitsToUint(x) == 0x3f800000u || kiln_is_zero(y)) return 1.0;
  float b = clamp(y, -1e10, 1e10);
  bool whole = floor(b) == b;
  if (kiln_isnan_float(y) || x < 0.0 && kiln_isfinite_float(x) && !whole) return NAN;
  return kiln_power(x, kiln_wide(b), whole && floor(b * 0.5) != b * 0.5);
}

float kiln_powr_float(float x, float y) {
  bool undefined = kiln_is_zero(y) && !kiln_isnormal_float(x) || x == 1.0 && kiln_isinf_float(y);
  return x < 0.0 || undefined || kiln_isunordered_float(x, y) ? NAN : kiln_pow_float(abs(x), y);
}

float kiln_pown_float(float x, int n) {
  float high = kiln_leading(float(n));
  KILN_PRECISE float low = (float(n & ~255) - high) + float(n & 255);
  return n == 0 ? 1.0 : kiln_power(x, vec2(high, low), (n & 1) != 0);
}

float kiln_rootn_float(float x, int n) {
  if (n == 0 || x < 0.0 && (n & 1) == 0) return NAN;
  float high = kiln_leading(1.0 / float(n));
  KILN_PRECISE float low = (1.0 - high * float(n)) / float(n);
  return kiln_power(x, vec2(high, low), (n & 1) != 0);
}

// A series corrects a root of eight bits, whose cube is exact.
float kiln_cbrt_float(float x) {
  if (!kiln_isnormal_float(x)) return x;
  int n = (kiln_exponent(x) + 129) / 3 - 43;
  float a = intBitsToFloat(int(kiln_magnitude(x)) - (3 * n << 23));
  float root = roundEven(exp2(log2(a) / 3.0) * 128.0) * 0.0078125;
  KILN_PRECISE float cube = root * root * root, d = (a - cube) / cube;
  float correction = root * d * (POLYNOMIAL(d, 0.333333333, -0.111111111, 0.0617283951));
  KILN_PRECISE float result = (root + correction) * kiln_two_to(n);
  return kiln_flip(result, x);
}

float kiln_sqrt_float(float x) { return x < 0.0 ? NAN : sqrt(x); }

float kiln_rsqrt_float(float x) { return x < 0.0 ? NAN : inversesqrt(x); }

float kiln_hypot_float(float x, float y) {
  if (kiln_isinf_float(x) || kiln_isinf_float(y)) return INF;
  int n = clamp(max(kiln_exponent(x), kiln_exponent(y)), -126, 126);
  KILN_PRECISE vec2 v = vec2(x, y) * kiln_two_to(-n);
  KILN_PRECISE float result = sqrt(v.x * v.x + v.y * v.y) * kiln_two_to(n);
  return result;
}

// Half of e to the |x|, which is finite for longer than the whole.
float kiln_exp_halved(float x) {
  vec2 t = kiln_wide_product(kiln_wide(min(abs(x), 90.0)), vec2(1.4423828125, 3.122284e-4));
  KILN_PRECISE float less = t.x - 1.0;
  return kiln_isnan_float(x) ? x : kiln_exp2_wide(vec2(less, t.y));
}

float kiln_cosh_float(float x) {
  float h = kiln_exp_halved(x);
  return h + 0.25 / h;
}

float kiln_sinh_float(float x) {
  float h = kiln_exp_halved(x), z = x * x;
  float p = POLYNOMIAL(z, 1.0, 0.166666667, 8.33333333e-3, 1.98412698e-4, 2.7557319e-6, 2.52e-8);
  return abs(x) < 1.0 ? x * p : kiln_flip(h - 0.25 / h, x);
}

// Above 1, the error of the driver's exp2 shrinks with what is left to 1.
float kiln_tanh_float(float x) {
  float z = x * x, far = 1.0 - 2.0 / (exp2(min(abs(x), 10.0) * 2.88539008) + 1.0);
  float p = POLYNOMIAL(z, 1.0, -0.33332986, 0.13326396, -0.0534982, 0.020358847, -0.0062585734,
                       0.0010580209);
  return abs(x) > 1.0 ? kiln_flip(far, x) : x * p;
}

float kiln_asinh_float(float x) {
  float a = abs(x);
  if (a > 4096.0) return kiln_flip(kiln_log_float(a) + 0.693147181, x);
  return kiln_flip(kiln_log1p_float(a + a * a / (1.0 + sqrt(1.0 + a * a))), x);
}

float kiln_acosh_float(float x) {
  if (x > 4096.0) return kiln_log_float(x) + 0.693147181;
  KILN_PRECISE float t = x - 1.0;
  return x < 1.0 ? NAN : kiln_log1p_float(t + sqrt(t * t + 2.0 * t));
}

float kiln_atanh_float(float x) {
  float a = abs(x);
  if (kiln_magnitude(x) >= 0x3f800000u) return a == 1.0 ? kiln_flip(INF, x) : NAN;
  return kiln_flip(0.5 * kiln_log1p_float(2.0 * a + 2.0 * a * a / (1.0 - a)), x);
}
]]
