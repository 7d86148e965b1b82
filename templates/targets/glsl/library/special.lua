-- The error function and the gamma function.

return [[
// Above 1, the polynomial is log2(erfc(a)).
float kiln_erf_float(float x) {
  float z = x * x, a = min(abs(x), 4.0);
  float near = POLYNOMIAL(z, 1.1283791, -0.37612242, 0.11279441, -0.026688848, 0.004889928,
                          -5.513453e-4);
  float far = POLYNOMIAL(a, -0.0038544347, -1.612123, -0.9442279, -0.12787215, 0.02132035,
                         -0.0016597132);
  return abs(x) > 1.0 ? kiln_flip(1.0 - exp2(far), x) : x * near;
}

// erfc(x) exp(x x) is nearly proportional to t.
float kiln_erfc_float(float x) {
  if (kiln_isnan_float(x) || x < 0.5) return 1.0 - kiln_erf_float(x);
  float a = min(x, 10.0), t = 2.0 / (2.0 + a), u = t - 0.5, high = kiln_leading(a);
  float p = POLYNOMIAL(u, 0.5107914, 0.6871608, 0.55893123, 0.14580448, -0.17136684, -0.10485431,
                       0.08539434, 0.061536074);
  KILN_PRECISE float square = high * high, rest = (a - high) * (a + high);
  return kiln_exp_float(-square) * (kiln_exp_float(-rest) * t * p);
}

// The polynomial is 1 / gamma(1 + z). Factors lead from there to x, one by one.
float kiln_tgamma_float(float x) {
  if (kiln_is_zero(x)) return kiln_flip(INF, x);
  if (kiln_isnan_float(x) || x < 0.0 && floor(x) == x) return NAN;
  if (x > 36.0) return INF;
  if (x < -42.0) return kiln_flip(0.0, kiln_sinpi_float(x));
  float n = roundEven(x);
  KILN_PRECISE float z = x - n, product = 1.0;
  float p = POLYNOMIAL(z, 1.0, 0.5772157, -0.6558782, -0.042003676, 0.16654193, -0.042178307,
                       -0.0096520465, 0.007102726, -0.0010585495);
  if (n <= 0.0) {
    for (float k = 0.0; k >= n; k--) p *= z + k;
    return 1.0 / p;
  }
  product /= p;
  for (float k = 1.0; k < n; k++) product *= z + k;
  return product;
}

// Far from zero it is Stirling's series, reflected for negative x.
float kiln_lgamma_r_float(float x, out int signum) {
  float a = abs(x), sine = kiln_sinpi_float(x);
  bool pole = x <= 0.0 && floor(x) == x;
  signum = pole || kiln_isnan_float(x) ? 0 : x < 0.0 && sine < 0.0 ? -1 : 1;
  if (pole || kiln_isinf_float(x)) return INF;
  if (a < 12.0) return kiln_log_float(abs(kiln_tgamma_float(x)));
  float logarithm = kiln_log_float(a), t = 1.0 / a;
  float series = (a - 0.5) * (logarithm - 1.0) + (0.418938533 + t * (1.0 / 12.0 - t * t / 360.0));
  return x > 0.0 ? series : 1.14472989 - kiln_log_float(abs(sine)) - logarithm - series;
}

float kiln_lgamma_float(float x) {
  int signum;
  return kiln_lgamma_r_float(x, signum);
}
]]
