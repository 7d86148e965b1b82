# Functions of two tensors of one type, which broadcast together as in NumPy.
kiln: 1
op: binary
abstract: true
axes: bdhwc
any_width: true
input: a
args:
  a: {type: tensor, of: [FLT, char, uchar, short, ushort, int, uint, long, ulong]}
  b: {type: tensor, of: a, broadcast: true}
---
kiln: 1
op: arithmetic
extends: binary
abstract: true
elementwise: |
  % if args.a.compute.float then
  in_out_value ${operator}= args.b;
  % else
  %   -- Signed overflow is undefined, so integers wrap as unsigned ones.
  %   local U = args.a.compute.unsigned:vector(lanes)
  %   if params.saturating then
  if (args.saturate) in_out_value = ${saturating}(in_out_value, args.b);
  else
  %   end
  in_out_value = convert_${T}(convert_${U}(in_out_value) ${operator} convert_${U}(args.b));
  % end
---
kiln: 1
op: add
extends: arithmetic
doc: a + b
params: {operator: "+", saturating: add_sat}
args:
  saturate: {type: bool, default: false, doc: Integers stop at their limits instead of wrapping.}
---
kiln: 1
op: sub
extends: arithmetic
doc: a - b
params: {operator: "-", saturating: sub_sat}
args:
  saturate: {type: bool, default: false, doc: Integers stop at their limits instead of wrapping.}
---
kiln: 1
op: mul
extends: arithmetic
doc: a * b. Integers wrap.
params: {operator: "*"}
---
kiln: 1
op: div
extends: binary
doc: a / b. Integers round toward zero, and give 0 where b is 0.
elementwise: |
  % if args.a.compute.float then
  %   include("kernels/float_division.cl", { a = "in_out_value", b = "args.b", F = T })
  % else
  %   include("kernels/integer_division.cl")
  % end
  in_out_value = quotient;
---
kiln: 1
op: floor_div
extends: binary
doc: a / b, rounded down. Integers give 0 where b is 0.
elementwise: |
  % if args.a.compute.float then
  %   -- Rounding a / b first could carry it up to the next whole number.
  const ${T} a = in_out_value, b = args.b, rest = fmod(a, b), quotient = rint((a - rest) / b);
  in_out_value = b == 0 ? a / b : rest != 0 && (rest < 0) != (b < 0) ? quotient - 1 : quotient;
  % else
  %   include("kernels/integer_division.cl")
  in_out_value = rest != zero && (rest < zero) != (b < zero) ? quotient - one : quotient;
  % end
---
kiln: 1
op: mod
extends: binary
doc: The remainder of a / b, with the sign of b. Integers give 0 where b is 0.
args:
  fmod: {type: bool, default: false, doc: 'Take the sign of a instead, as C does.'}
elementwise: |
  % if args.a.compute.float then
  const ${T} b = args.b, rest = fmod(in_out_value, b), zero = 0;
  % else
  %   include("kernels/integer_division.cl")
  % end
  in_out_value = rest;
  if (!args.fmod) in_out_value += rest != zero && (rest < zero) != (b < zero) ? b : zero;
---
kiln: 1
op: pow
extends: binary
doc: a to the power b. Integers wrap, and negative powers round toward zero.
args:
  a: {type: tensor, of: [FLT, int, long]}
elementwise: |
  % if args.a.compute.float then
  in_out_value = pow(in_out_value, args.b);
  % else
  u${T} base = as_u${T}(in_out_value), power = 1, n = abs(args.b);
  for (int bit = 0; bit < ${args.a.compute.bits}; bit++, n >>= 1, base *= base)
    power = (n & 1) != 0 ? power * base : power;
  in_out_value = args.b < 0 && abs(in_out_value) != 1 ? (${T})0 : as_${T}(power);
  % end
---
kiln: 1
op: squared_difference
extends: binary
doc: (a - b) * (a - b)
args:
  a: {type: tensor, of: FLT}
elementwise: |
  in_out_value -= args.b;
  in_out_value *= in_out_value;
---
kiln: 1
op: extreme
extends: binary
abstract: true
elementwise: |
  const ${T} a = in_out_value;
  in_out_value = a ${operator} args.b${args.a.compute.float and " || isnan(a)" or ""} ? a : args.b;
---
kiln: 1
op: min
extends: extreme
doc: The lesser of a and b; NaN if either is.
params: {operator: "<"}
---
kiln: 1
op: max
extends: extreme
doc: The greater of a and b; NaN if either is.
params: {operator: ">"}
---
kiln: 1
op: comparison
extends: binary
abstract: true
args:
  a: {type: tensor, of: [FLT, bool, char, uchar, short, ushort, int, uint, long, ulong]}
  dst: {type: tensor, access: write, of: bool}
elementwise: out_value = convert_${OUT}(in_out_value ${operator} args.b) & (${OUT})1;
---
kiln: 1
op: equal
extends: comparison
doc: Whether a == b.
params: {operator: "=="}
---
kiln: 1
op: not_equal
extends: comparison
doc: Whether a != b.
params: {operator: "!="}
---
kiln: 1
op: less
extends: comparison
doc: Whether a < b.
params: {operator: "<"}
---
kiln: 1
op: less_equal
extends: comparison
doc: Whether a <= b.
params: {operator: "<="}
---
kiln: 1
op: greater
extends: comparison
doc: Whether a > b.
params: {operator: ">"}
---
kiln: 1
op: greater_equal
extends: comparison
doc: Whether a >= b.
params: {operator: ">="}
---
kiln: 1
op: bitwise
extends: binary
abstract: true
args:
  a: {type: tensor, of: [int, uint, char, uchar, short, ushort, long, ulong]}
elementwise: in_out_value ${operator}= args.b;
---
kiln: 1
op: bitwise_and
extends: bitwise
doc: The bits that are set in both a and b.
params: {operator: "&"}
---
kiln: 1
op: bitwise_or
extends: bitwise
doc: The bits that are set in a or b.
params: {operator: "|"}
---
kiln: 1
op: bitwise_xor
extends: bitwise
doc: The bits that are set in just one of a and b.
params: {operator: "^"}
---
kiln: 1
op: logical_and
extends: bitwise_and
doc: True where both a and b are.
args:
  a: {type: tensor, of: bool}
---
kiln: 1
op: logical_or
extends: bitwise_or
doc: True where a or b is.
args:
  a: {type: tensor, of: bool}
---
kiln: 1
op: logical_xor
extends: bitwise_xor
doc: True where just one of a and b is.
args:
  a: {type: tensor, of: bool}
---
kiln: 1
op: shift
extends: bitwise
abstract: true
elementwise: |
  % -- OpenCL takes a count modulo the width, so one that is too large goes in two steps.
  const ${T} top = ${args.a.compute.bits - 1}, a = in_out_value;
  in_out_value = args.b < (${T})0 || args.b > top ? a ${operator} top ${operator} 1 : a ${operator} args.b;
---
kiln: 1
op: shift_left
extends: shift
doc: a << b. A negative count, or one past the width, shifts every bit out.
params: {operator: "<<"}
---
kiln: 1
op: shift_right
extends: shift
doc: a >> b, keeping the sign. A negative count, or one past the width, shifts every bit out.
params: {operator: ">>"}
---
kiln: 1
op: select
extends: binary
doc: a where the condition is true, else b. All three broadcast together.
args:
  a: {type: tensor, of: [FLT, bool, char, uchar, short, ushort, int, uint, long, ulong]}
  condition: {type: tensor, of: bool, broadcast: true}
elementwise: |
  % local U = args.a.compute.unsigned:vector(lanes)
  in_out_value = convert_${U}(args.condition) != (${U})0 ? in_out_value : args.b;
