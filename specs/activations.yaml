# NaN passes through each of these, which is why none uses `fmax` or `clamp`. Those that multiply x
# by a gate stop x at -100, where the gate is already zero, so that minus infinity gives zero too.
kiln: 1
op: relu
extends: std/signed_unary
doc: max(x, 0)
elementwise: |
  in_out_value = in_out_value < (${T})0 ? (${T})0 : in_out_value;
---
kiln: 1
op: leaky_relu
extends: std/unary
doc: x if it is positive, else alpha * x.
args:
  alpha: {type: float, default: 0.01}
elementwise: |
  in_out_value = in_out_value < 0 ? in_out_value * (FLT)args.alpha : in_out_value;
---
kiln: 1
op: prelu
extends: std/unary
doc: x if it is positive, else slope * x.
args:
  slope: {type: tensor, broadcast: true}
elementwise: |
  in_out_value = in_out_value < 0 ? in_out_value * args.slope : in_out_value;
---
kiln: 1
op: thresholded_relu
extends: std/unary
doc: x if it is above alpha, else 0.
args:
  alpha: {type: float, default: 1.0}
elementwise: |
  in_out_value = in_out_value <= (FLT)args.alpha ? (${T})0 : in_out_value;
---
kiln: 1
op: clip
extends: std/unary
doc: >-
  Limits values to a range. If the bounds cross, every value becomes `max`. They are floats, so for
  whole bounds past 2^24 use the ops `min` and `max`.
args:
  src: {type: tensor, of: [FLT, char, uchar, short, ushort, int, uint, long, ulong]}
  min: {type: float, default: -.inf, doc: Rounded up for an integer tensor.}
  max: {type: float, default: .inf, doc: Rounded down for an integer tensor.}
elementwise: |
  % local element = args.src.compute
  % if element.float then
  const ${T} low = (FLT)args.min, high = (FLT)args.max;
  % else
  const ${T} low = convert_${element}_sat_rtp(args.min), high = convert_${element}_sat_rtn(args.max);
  % end
  in_out_value = in_out_value < low ? low : in_out_value;
  in_out_value = in_out_value > high ? high : in_out_value;
---
kiln: 1
op: shrink
extends: std/unary
doc: x - bias above the threshold, x + bias below its negative, and 0 between.
args:
  threshold: {type: float, default: 0.5}
  bias: {type: float, default: 0.0}
elementwise: |
  const ${T} x = in_out_value, bias = (FLT)args.bias;
  in_out_value = fabs(x) <= (FLT)args.threshold ? (${T})0 : x < 0 ? x + bias : x - bias;
---
kiln: 1
op: elu
extends: std/unary
doc: x if it is positive, else alpha * (exp(x) - 1).
args:
  alpha: {type: float, default: 1.0}
elementwise: |
  in_out_value = in_out_value < 0 ? (FLT)args.alpha * ${require("kernels.math").expm1(T)}(in_out_value) : in_out_value;
---
kiln: 1
op: celu
extends: std/unary
doc: x if it is positive, else alpha * (exp(x / alpha) - 1).
args:
  alpha: {type: float, default: 1.0}
require:
  - alpha != 0
elementwise: |
  const ${T} x = in_out_value, alpha = (FLT)args.alpha;
  in_out_value = x < 0 ? alpha * ${require("kernels.math").expm1(T)}(x / alpha) : x;
---
kiln: 1
op: selu
extends: std/unary
doc: gamma * x if x is positive, else gamma * alpha * (exp(x) - 1).
args:
  alpha: {type: float, default: 1.67326324}
  gamma: {type: float, default: 1.05070099}
elementwise: |
  const ${T} x = in_out_value;
  in_out_value = (FLT)args.gamma * (x < 0 ? (FLT)args.alpha * ${require("kernels.math").expm1(T)}(x) : x);
---
kiln: 1
op: sigmoid
extends: std/unary
doc: 1 / (1 + exp(-x))
elementwise: in_out_value = 1 / (1 + ${require("kernels.math").exp(T)}(-in_out_value));
---
kiln: 1
op: hard_sigmoid
extends: std/unary
doc: alpha * x + beta, limited to the range from 0 to 1.
args:
  alpha: {type: float, default: 0.2}
  beta: {type: float, default: 0.5}
elementwise: |
  const ${T} y = in_out_value * (FLT)args.alpha + (FLT)args.beta;
  in_out_value = y < 0 ? (${T})0 : y > 1 ? (${T})1 : y;
---
kiln: 1
op: hard_swish
extends: std/unary
doc: x * min(max(x + 3, 0), 6) / 6
elementwise: |
  const ${T} x = in_out_value;
  in_out_value = x < -3 ? (${T})0 : x > 3 ? x : x * (x + 3) * (FLT)(1.0f / 6);
---
kiln: 1
op: silu
extends: std/unary
doc: x * sigmoid(x), also called swish.
elementwise: |
  const ${T} x = in_out_value < -100 ? (${T})(-100) : in_out_value;
  in_out_value = x / (1 + ${require("kernels.math").exp(T)}(-x));
---
kiln: 1
op: softplus
extends: std/unary
doc: log(1 + exp(x)), without overflow.
elementwise: |
  % local functions = require("kernels.math")
  const ${T} x = in_out_value;
  in_out_value = (x < 0 ? (${T})0 : x) + ${functions.log1p_unit(T)}(${functions.exp(T)}(-fabs(x)));
---
kiln: 1
op: softsign
extends: std/unary
doc: x / (1 + abs(x))
elementwise: |
  const ${T} x = in_out_value;
  in_out_value = isinf(x) ? sign(x) : x / (1 + fabs(x));
---
kiln: 1
op: mish
extends: std/unary
doc: x * tanh(softplus(x))
elementwise: |
  const ${T} x = in_out_value < -100 ? (${T})(-100) : in_out_value;
  const ${T} e = ${require("kernels.math").exp(T)}(x), n = e * (e + 2);
  in_out_value = x / (1 + 2 / n);
---
kiln: 1
op: gelu
extends: std/unary
doc: x times the standard normal distribution function at x.
args:
  approximate: {type: bool, default: false, doc: Use the approximation by tanh.}
elementwise: |
  % local functions, approximate = require("kernels.math"), known("approximate")
  % if approximate ~= 1 then
  if (!args.approximate) in_out_value = ${functions.gelu(T)}(in_out_value);
  % end
  % if approximate ~= 0 then
  if (args.approximate) {
    const ${T} x = in_out_value < -100 ? (${T})(-100) : in_out_value;
    in_out_value = x / (1 + ${functions.exp(T)}(x * ((FLT)-1.59576912f - (FLT)0.0713548163f * x * x)));
  }
  % end
