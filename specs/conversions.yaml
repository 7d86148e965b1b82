# Changes of type, layout and storage.
kiln: 1
op: copy
extends: std/unary
doc: Copies a tensor, between any two views of the same shape.
args:
  src: {type: tensor, of: [FLT, bool, char, uchar, short, ushort, int, uint, long, ulong]}
elementwise: ""
---
kiln: 1
op: to_storage
extends: copy
doc: Copies a dense tensor into the op's storage.
args:
  src: {type: tensor, of: [FLT, bool, char, uchar, short, ushort, int, uint, long, ulong], storage: dense}
---
kiln: 1
op: to_dense
extends: copy
doc: Copies a tensor in the op's storage into a dense one.
args:
  dst: {type: tensor, access: write, like: src, storage: dense}
---
kiln: 1
op: cast
extends: std/unary
doc: >-
  Converts to the type of dst. A float becomes an integer by rounding toward zero and saturating,
  and NaN becomes 0. An integer wraps into a narrower one. Whatever is not zero is true.
args:
  src: {type: tensor, of: [FLT, float, half, bool, char, uchar, short, ushort, int, uint, long, ulong]}
  dst: {type: tensor, access: write, of: [FLT, float, half, bool, char, uchar, short, ushort, int, uint, long, ulong]}
elementwise: |
  % if args.dst.element.boolean then
  out_value = convert_${OUT}(in_out_value != (${T})0) & (${OUT})1;
  % elseif args.src.compute.float and not args.dst.compute.float then
  % -- Saturation alone should turn NaN into 0, but on Intel's CPU driver it does not.
  out_value = convert_${OUT}_sat(isnan(in_out_value) ? (${T})0 : in_out_value);
  % else
  out_value = convert_${OUT}(in_out_value);
  % end
---
kiln: 1
op: quantize
extends: std/unary
doc: round(x / scale) + zero_point, saturated to the type of dst. A half rounds to even.
args:
  scale: {type: tensor, of: float, broadcast: true, doc: 'One value, or one for each channel.'}
  zero_point: {type: tensor, of: dst, broadcast: true, doc: What zero becomes.}
  dst: {type: tensor, access: write, of: [uchar, char, ushort, short]}
elementwise: |
  % local F = types.float:vector(lanes)
  const ${F} x = convert_${F}(in_out_value);
  % include("kernels/float_division.cl", { a = "x", b = "args.scale", F = F })
  out_value = convert_${OUT}_sat(rint(quotient) + convert_${F}(args.zero_point));
---
kiln: 1
op: dequantize
extends: std/unary
doc: (x - zero_point) * scale
args:
  src: {type: tensor, of: [uchar, char, ushort, short, int]}
  scale: {type: tensor, of: float, broadcast: true, doc: 'One value, or one for each channel.'}
  zero_point: {type: tensor, of: src, broadcast: true, doc: The value that stands for zero.}
  dst: {type: tensor, access: write, of: FLT}
elementwise: |
  % local F = types.float:vector(lanes)
  const ${F} steps = convert_${F}(in_out_value) - convert_${F}(args.zero_point);
  out_value = convert_${OUT}(steps * args.scale);
