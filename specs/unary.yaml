# Functions of one value. The code must suit vectors and scalars alike, so it chooses with `?:`:
# `select`, `any` and the value of a comparison all differ between the two.
kiln: 1
op: unary
abstract: true
axes: bdhwc
any_width: true
---
kiln: 1
op: signed_unary
extends: unary
abstract: true
args:
  src: {type: tensor, of: [FLT, char, short, int, long]}
---
kiln: 1
op: abs
extends: signed_unary
doc: The absolute value. The lowest integer stays as it is.
elementwise: |
  % if args.src.compute.float then
  in_out_value = fabs(in_out_value);
  % else
  in_out_value = convert_${T}(abs(in_out_value));
  % end
---
kiln: 1
op: neg
extends: signed_unary
doc: The value with its sign changed. The lowest integer stays as it is.
elementwise: |
  % if args.src.compute.float then
  in_out_value = -in_out_value;
  % else
  in_out_value = convert_${T}(-convert_u${T}(in_out_value));
  % end
---
kiln: 1
op: sign
extends: signed_unary
doc: 1 for a positive value and -1 for a negative one. Zero and NaN stay as they are.
elementwise: |
  const ${T} x = in_out_value, zero = 0;
  in_out_value = select(select(x, (${T})(-1), x < zero), (${T})1, x > zero);
---
kiln: 1
op: square
extends: unary
doc: x * x
elementwise: in_out_value *= in_out_value;
---
kiln: 1
op: reciprocal
extends: unary
doc: 1 / x
elementwise: in_out_value = 1 / in_out_value;
---
kiln: 1
op: sqrt
extends: unary
doc: The square root.
elementwise: in_out_value = sqrt(in_out_value);
---
kiln: 1
op: rsqrt
extends: unary
doc: 1 / sqrt(x)
elementwise: in_out_value = rsqrt(in_out_value);
---
kiln: 1
op: exp
extends: unary
doc: e to the power x.
elementwise: in_out_value = ${require("kernels.math").exp(T)}(in_out_value);
---
kiln: 1
op: log
extends: unary
doc: The natural logarithm.
elementwise: in_out_value = ${require("kernels.math").log(T)}(in_out_value);
---
kiln: 1
op: periodic
extends: unary
abstract: true
elementwise: |
  % if lanes == 1 then
  in_out_value = ${builtin}(in_out_value);
  % else
  %   -- On PoCL one huge or infinite lane spoils the small ones, so they go separately.
  const ${T} x = in_out_value, limit = (FLT)0x1p23f;
  in_out_value = ${builtin}(fabs(x) < limit ? x : (${T})0);
  if (!all(fabs(x) < limit)) in_out_value = fabs(x) < limit ? in_out_value : ${builtin}(x);
  % end
---
kiln: 1
op: sin
extends: periodic
doc: The sine of an angle in radians.
params: {builtin: sin}
---
kiln: 1
op: cos
extends: periodic
doc: The cosine of an angle in radians.
params: {builtin: cos}
---
kiln: 1
op: tan
extends: periodic
doc: The tangent of an angle in radians.
params: {builtin: tan}
---
kiln: 1
op: asin
extends: unary
doc: The inverse sine, in radians.
elementwise: in_out_value = asin(in_out_value);
---
kiln: 1
op: acos
extends: unary
doc: The inverse cosine, in radians.
elementwise: in_out_value = acos(in_out_value);
---
kiln: 1
op: atan
extends: unary
doc: The inverse tangent, in radians.
elementwise: in_out_value = atan(in_out_value);
---
kiln: 1
op: sinh
extends: unary
doc: The hyperbolic sine.
elementwise: in_out_value = sinh(in_out_value);
---
kiln: 1
op: cosh
extends: unary
doc: The hyperbolic cosine.
elementwise: in_out_value = cosh(in_out_value);
---
kiln: 1
op: tanh
extends: unary
doc: The hyperbolic tangent.
elementwise: in_out_value = ${require("kernels.math").tanh(T)}(in_out_value);
---
kiln: 1
op: asinh
extends: unary
doc: The inverse hyperbolic sine.
elementwise: in_out_value = asinh(in_out_value);
---
kiln: 1
op: acosh
extends: unary
doc: The inverse hyperbolic cosine.
elementwise: in_out_value = acosh(in_out_value);
---
kiln: 1
op: atanh
extends: unary
doc: The inverse hyperbolic tangent.
elementwise: in_out_value = atanh(in_out_value);
---
kiln: 1
op: erf
extends: unary
doc: The error function.
elementwise: in_out_value = ${require("kernels.math").erf(T)}(in_out_value);
---
kiln: 1
op: floor
extends: unary
doc: Rounds down.
elementwise: in_out_value = floor(in_out_value);
---
kiln: 1
op: ceil
extends: unary
doc: Rounds up.
elementwise: in_out_value = ceil(in_out_value);
---
kiln: 1
op: round
extends: unary
doc: Rounds to the nearest whole number, and a half to the even one.
elementwise: in_out_value = rint(in_out_value);
---
kiln: 1
op: is_nan
extends: unary
doc: Whether the value is NaN.
args:
  dst: {type: tensor, access: write, of: bool}
elementwise: out_value = convert_${OUT}(isnan(in_out_value)) & (${OUT})1;
---
kiln: 1
op: is_inf
extends: unary
doc: Whether the value is infinite.
args:
  positive: {type: bool, default: true, doc: Whether positive infinity counts.}
  negative: {type: bool, default: true, doc: Whether negative infinity counts.}
  dst: {type: tensor, access: write, of: bool}
elementwise: |
  const ${T} above = args.positive ? INFINITY : NAN, below = args.negative ? -INFINITY : NAN;
  out_value = convert_${OUT}(in_out_value == above || in_out_value == below) & (${OUT})1;
---
kiln: 1
op: logical_not
extends: unary
doc: True where the value is false.
args:
  src: {type: tensor, of: bool}
elementwise: in_out_value ^= (${T})1;
---
kiln: 1
op: bitwise_not
extends: unary
doc: Inverts every bit.
args:
  src: {type: tensor, of: [int, uint, char, uchar, short, ushort, long, ulong]}
elementwise: in_out_value = ~in_out_value;
