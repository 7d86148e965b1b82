# Each element type, as a tensor's and as a scalar's.
kiln: 1
op: shift
doc: Moves each element one place along the width, so that every bit must survive.
args:
  src: {type: tensor, of: [float, half, char, uchar, short, ushort, int, uint, long, ulong]}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(args.src.ReadOrZero(x - 1, y, s, b), x, y, s, b);
---
kiln: 1
op: widen
doc: Converts through a selector's type, on the way in and on the way out.
args:
  src: {type: tensor, of: [char, ushort]}
  dst: {type: tensor, access: write, like: src, of: int}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write<float>(args.src.Read<float>(x, y, s, b) * 3.0f, x, y, s, b);
---
kiln: 1
op: scalars
args:
  a: char
  h: half
  b: uchar
  f: float
  c: short
  d: ushort
  g: half
  e: int
  u: uint
  l: long
  m: ulong
  yes: bool
  whole: {type: buffer, of: long, access: write, length: 9}
  real: {type: buffer, of: float, access: write, length: 4}
grid: {i: 1}
body: |
  % for i, name in ipairs({ "a", "b", "c", "d", "e", "u", "l", "m", "yes" }) do
  args.whole.Write((long)args.${name}, ${i - 1});
  % end
  args.real.Write((float)args.h, 0);
  args.real.Write(args.f, 1);
  args.real.Write((float)args.g, 2);
  args.real.Write((float)((FLT)args.h * (FLT)args.g), 3);
---
kiln: 1
op: dequantise
abstract: true
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src, of: FLT}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  const float4 steps = args.src.Read<float>(x, y, s, b) - (float)args.src.ZeroPoint();
  args.dst.Write<float>(steps * args.src.Scale(), x, y, s, b);
---
{kiln: 1, op: from_qasymm8, extends: dequantise, args: {src: {type: tensor, of: qasymm8}}}
---
{kiln: 1, op: from_qasymm8_signed, extends: dequantise, args: {src: {type: tensor, of: qasymm8_signed}}}
---
{kiln: 1, op: from_qasymm16, extends: dequantise, args: {src: {type: tensor, of: qasymm16}}}
---
{kiln: 1, op: from_qsymm8, extends: dequantise, args: {src: {type: tensor, of: qsymm8}}}
---
{kiln: 1, op: from_qsymm16, extends: dequantise, args: {src: {type: tensor, of: qsymm16}}}
---
kiln: 1
op: from_qsymm8_per_channel
extends: dequantise
args:
  src: {type: tensor, of: qsymm8_per_channel}
body: |
  float4 value = args.src.Read<float>(x, y, s, b);
  % for lane = 0, 3 do
  value.s${lane} *= args.src.Scale(min(4 * s + ${lane}, args.src.Channels() - 1));
  % end
  args.dst.Write<float>(value, x, y, s, b);
---
kiln: 1
op: to_qasymm8
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src, of: qasymm8}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  const float4 steps = rint(args.src.Read<float>(x, y, s, b) / args.dst.Scale());
  args.dst.Write(convert_uchar4_sat(steps + (float)args.dst.ZeroPoint()), x, y, s, b);
---
kiln: 1
op: type_maps
doc: For each type, the sizes of its promoted, unsigned and select types, and its bits.
args:
  dst: {type: buffer, of: int, access: write, length: 24}
grid: {i: 1}
body: |
  % for i, name in ipairs({ "char", "uchar", "short", "ushort", "int", "uint" }) do
  %   local type = types[name]
  args.dst.Store<int4>((int4)(sizeof(${type.promoted}), (${type.unsigned})-1 > 0, sizeof(${type.select}), ${type.bits}), ${4 * i - 4});
  % end
---
kiln: 1
op: rules
args:
  dst: {type: buffer, of: int, access: write, length: 13}
grid: {i: 1}
body: |
  % local rules = require("opencl.rules")
  % local answers = {
  %   rules.vector_width(class, types.float), rules.vector_width(class, types.uchar),
  %   rules.vector_width(class, types.long),
  %   rules.local_size_hint(3, 4), rules.local_size_hint(45, 4), rules.local_size_hint(45, 1),
  %   rules.local_size_hint(4096, 16),
  %   rules.winograd(4, 4, 3, 3, "nhwc"), rules.winograd(2, 1, 3, 1, "NCHW"),
  %   rules.winograd(2, 1, 3, 1, "nhwc"), rules.winograd(2, 2, 7, 7, "nhwc"),
  %   rules.winograd(2, 2, 7, 7, "nchw"), rules.winograd(4, 1, 1, 3, "nchw"),
  % }
  % for i, answer in ipairs(answers) do
  args.dst.Write(${tostring(answer)}, ${i - 1});
  % end
