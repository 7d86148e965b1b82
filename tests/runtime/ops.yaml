kiln: 1
op: saxpy
args:
  a: {type: float, default: 2.0}
  x: {type: buffer, of: float}
  y: {type: buffer, of: float, access: read_write}
require:
  - x.length == y.length
grid: {i: y.length}
body: |
  args.y.Write(args.a * args.x.Read(i) + args.y.Read(i), i);
---
kiln: 1
op: scalars
doc: Writes a scalar of each width.
args:
  flag: {type: bool, default: true}
  tiny: {type: char, default: -3}
  small: {type: ushort, default: 65535}
  natural: {type: uint, default: 7}
  wide: {type: long, default: -1}
  huge: {type: ulong, default: 0}
  coarse: {type: half, default: 0.5}
  picks: {type: ints, default: [5, 6]}
  out: {type: buffer, of: long, access: write, length: 8}
let:
  last_pick: picks[-1]
grid: {i: 1}
body: |
  args.out.Write(args.flag, 0);
  args.out.Write(args.tiny, 1);
  args.out.Write(args.small, 2);
  args.out.Write(args.natural, 3);
  args.out.Write(args.wide, 4);
  args.out.Write((long)args.huge, 5);
  args.out.Write((long)(args.coarse * 4), 6);
  args.out.Write(args.last_pick, 7);
---
kiln: 1
op: row_sum
doc: Each element plus its left and right neighbours.
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src, valid: {from: [src], border: {width: 1}}}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write<float>(args.src.ReadOrZero<float>(x - 1, y, s, b) + args.src.Read<float>(x, y, s, b) +
                        args.src.ReadOrZero<float>(x + 1, y, s, b), x, y, s, b);
variants:
  - name: padded
    storages: [dense]
    padding: {src: {width: [1, 1]}}
    body: |
      args.dst.Write<float>(args.src.Read<float>(x - 1, y, s, b) + args.src.Read<float>(x, y, s, b) +
                            args.src.Read<float>(x + 1, y, s, b), x, y, s, b);
---
kiln: 1
op: visit
doc: Counts the visits to each position of a grid of 12 x 3 x 2 x 3 x 2.
args:
  counts: {type: buffer, of: int, access: read_write, length: 432}
grid: {a: {size: 12, step: 2}, b: 3, c: 2, d: 3, e: 2}
body: |
  const int at = (((e * 3 + d) * 2 + c) * 3 + b) * 12 + a;
  args.counts.Write(args.counts.Read(at) + 1, at);
---
kiln: 1
op: shrink
args:
  src: {type: tensor}
  step: {type: int, default: 2}
  dst: {type: tensor, access: write, like: src, width: "ceil_div(src.width, step)"}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(args.src.Read(x * args.step, y, s, b), x, y, s, b);
---
kiln: 1
op: weigh
doc: dst = src * (weights * factor) + bias, along channels. The product in brackets is made once.
storages: [dense]
args:
  src: {type: tensor, of: float}
  weights: {type: tensor, of: float, const: true}
  bias: {type: tensor, of: float, const: true, optional: true}
  factor: {type: float, default: 1.0}
  dst: {type: tensor, access: write, like: src}
scratch:
  scaled: {type: tensor, like: weights}
steps:
  - name: pack
    grid: {s: weights.slices}
    body: |
      args.scaled.Write(args.weights.Read(0, 0, s, 0) * args.factor, 0, 0, s, 0);
  - name: apply
    grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
    body: |
      float4 value = args.src.Read(x, y, s, b) * args.scaled.Read(0, 0, s, 0);
      if (args.bias.Present()) value += args.bias.Read(0, 0, s, 0);
      args.dst.Write(value, x, y, s, b);
---
kiln: 1
op: fussy
doc: Has a variant for each reason to pass one over. `pick` says where to start.
args:
  pick: {type: int, default: 0}
  out: {type: buffer, of: int, access: write}
  shared: {type: buffer, of: int, space: local, length: "pick == 4 ? 4096 : 1"}
grid: {i: out.length}
body: |
  args.out.Write(0, i);
variants:
  - {name: halves, when: pick == 1, needs: [fp16], body: "args.out.Write((int)((half)i - (half)1), i);"}
  - {name: deep, when: pick == 2, guard: false, workgroup: [1, 1, 32], body: "args.out.Write(2, 0);"}
  - {name: wide, when: pick == 3, guard: false, workgroup: [128], body: "args.out.Write(3, 0);"}
  - name: roomy
    when: pick == 4
    body: |
      args.shared.Write(4, 4095);
      args.out.Write(args.shared.Read(4095), i);
  - {name: advised, when: pick == 5, workgroup: [64, 1, 64], body: "args.out.Write(5, i);"}
  - {name: aligned, when: [pick == 7, out.alignment >= 16], body: "args.out.Write(7, i);"}
  - name: broken
    when: pick == 6
    body: |
      #error not a kernel
---
kiln: 1
op: paint
doc: dst = src * palette + extra, with a texture of the op's own.
args:
  src: {type: texture2d, of: float}
  extra: {type: texture2d, of: float, optional: true}
  palette: {type: buffer, of: float4, data: [1, 2, 3, 4, 5, 6, 7, 8]}
  dst: {type: texture2d, access: write, like: src}
grid: {x: dst.width, y: dst.height}
body: |
  float4 value = args.src.Read(x, y) * args.palette.Read(x % 2);
  if (args.extra.Present()) value += args.extra.Read(x, y);
  args.dst.Write(value, x, y);
---
kiln: 1
op: amplify
args:
  gain: {type: float, default: 2.0}
elementwise: |
  in_out_value *= (FLT)args.gain;
---
kiln: 1
op: plus
args:
  other: {type: tensor, broadcast: true}
elementwise: |
  in_out_value += args.other;
---
kiln: 1
op: flatten
view: true
storages: [dense]
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, of: src, shape: [src.count / src.channels, src.channels]}
grid: {x: src.width, y: src.height, s: src.slices, b: src.batch}
body: |
  const int row = (b * args.src.Height() + y) * args.src.Width() + x;
  args.dst.Write(args.src.Read(x, y, s, b), row, 0, s, 0);
