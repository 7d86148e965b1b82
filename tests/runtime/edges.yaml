kiln: 1
op: ladder
doc: Each variant has words of its own, for a compiler to refuse.
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  const FLT4 rung_plain = args.src.Read(x, y, s, b);
  args.dst.Write(rung_plain, x, y, s, b);
variants:
  - name: top
    when: src.width > 1
    body: |
      const FLT4 rung_fancy_top = args.src.Read(x, y, s, b);
      args.dst.Write(rung_fancy_top, x, y, s, b);
  - name: middle
    body: |
      const FLT4 rung_fancy_middle = args.src.Read(x, y, s, b);
      args.dst.Write(rung_fancy_middle, x, y, s, b);
---
kiln: 1
op: shift
args:
  other: {type: tensor, broadcast: true}
elementwise: |
  in_out_value += args.other;
---
kiln: 1
pipeline: climb
inputs:
  src: {type: tensor}
  other: {type: tensor}
steps:
  - {name: first, op: ladder, with: {src: src, dst: one}}
  - {name: second, op: ladder, with: {src: one, dst: two}}
  - {name: third, op: shift, with: {src: two, other: other, dst: dst}}
outputs: [dst]
---
kiln: 1
op: greedy
doc: Each variant takes two or three of something that devices limit.
args:
  n: {type: int, default: 1}
  c0: {type: buffer, of: float, space: constant, data: [0]}
  c1: {type: buffer, of: float, space: constant, data: [1]}
  dst: {type: buffer, of: float, access: write, length: 1}
grid: {i: 1}
body: args.dst.Write(0.0f, 0);
variants:
  - {name: constants, when: n == 1, body: "args.dst.Write(args.c0.Read(0) + args.c1.Read(0), 0);"}
  - name: uniforms
    when: n > 9
    body: |
      % for k = 1, 61 do
      args.dst.Write((float)${uniform("n + " .. k)}, 0);
      % end
  - name: images
    when: n == 2
    scratch: &images
      a: {type: texture2d, of: float, width: 1, height: 1, access: read_write}
      b: {type: texture2d, of: float, width: 1, height: 1}
    steps:
      - body: args.a.Write((float4)args.n, 0, 0); args.b.Write((float4)args.dst.Length(), 0, 0);
      - body: args.dst.Write(args.a.Read(0, 0).x + args.b.Read(0, 0).x, 0);
  - name: both_ways
    when: n == 3
    scratch: *images
    body: args.a.Write(args.a.Read(0, 0), 0, 0); args.b.Write((float4)0, 0, 0); args.dst.Write(0.0f, 0);
  - name: layers
    when: n == 4
    scratch:
      a: {type: tensor, of: float, shape: [8], storage: image2d_array}
    body: args.a.Write((float4)0, 0, 0, 0, 0); args.dst.Write(0.0f, 0);
---
kiln: 1
op: look_up
args:
  table: {type: buffer, of: float, space: constant}
  dst: {type: buffer, of: float, access: write, length: 1}
grid: {i: 1}
body: args.dst.Write(args.table.Read(0), 0);
---
kiln: 1
op: row
args:
  src: {type: texture2d, of: float}
  dst: {type: buffer, of: float4, access: write}
grid: {i: dst.length}
body: args.dst.Write(args.src.Read(i, 0), i);
---
kiln: 1
op: pile
args:
  src: {type: tensor}
  dst: {type: tensor, access: read_write}
grid: {x: dst.width}
body: args.dst.Write(args.src.Read(x, 0, 0, 0), x, 0, 0, 0);
---
kiln: 1
pipeline: pile_on_itself
inputs:
  src: {type: tensor}
steps:
  - {op: ladder, with: {src: src, dst: one}}
  - {op: pile, with: {src: one, dst: one}}
  - {op: ladder, with: {src: one, dst: dst}}
outputs: [dst]
---
kiln: 1
op: layers
args:
  src: {type: image2d_array, of: float}
  dst: {type: image2d_array, of: float, access: write, like: src, when: writing}
  first: {type: buffer, of: float4, access: write, length: 1}
  writing: {type: bool, default: false}
grid: {i: 1}
body: args.first.Write(args.src.Read(0, 0, 0), 0);
variants:
  - {name: writes, when: writing, body: "args.dst.Write(args.src.Read(0, 0, 0), 0, 0, 0);"}
---
kiln: 1
op: wide
args:
  x: {type: tensor, of: long, access: read_write, storage: dense}
grid: {i: 1}
body: args.x.GetPtr()[0] = 0;
variants:
  - {name: by_64, when: x.alignment >= 64}
  - {name: by_slices, when: x.aligned}
  - {name: by_16, when: x.alignment >= 16}
---
kiln: 1
op: numbers
args:
  coarse: {type: half, default: 1}
  fine: {type: float, default: 1}
  huge: {type: ulong, default: 1}
  count: {type: ulong, default: 1}
  dst: {type: buffer, of: float, access: write, length: 1}
let:
  square: fine * fine
  fewer: count - 1
grid: {i: {size: "count > 9 ? count : 1", step: 4}}
guard: false
workgroup: [3]
body: args.dst.Write(args.coarse + args.square + args.huge + args.fewer, 0);
