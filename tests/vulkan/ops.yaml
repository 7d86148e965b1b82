kiln: 1
op: saxpy
args:
  a: {type: float, default: 2.0}
  x: {type: buffer, of: float}
  y: {type: buffer, of: float, access: read_write, length: x.length}
grid: {i: y.length}
body: |
  args.y.Write(args.a * args.x.Read(i) + args.y.Read(i), i);
---
kiln: 1
op: wide_saxpy
doc: saxpy, with more uniforms than push constants hold.
extends: saxpy
body: |
  int zero = 0;
  % for k = 1, 36 do
  zero += ${uniform("x.length + " .. k)} - args.x.Length() - ${k};
  % end
  args.y.Write(args.a * args.x.Read(i) + args.y.Read(i) + zero, i);
---
kiln: 1
op: sum
doc: dst = first + second.
args:
  first: {type: buffer, of: float}
  second: {type: buffer, of: float, optional: true}
  dst: {type: buffer, of: float, access: write, length: first.length}
grid: {i: dst.length}
body: |
  args.dst.Write(args.first.Read(i) + (args.second.Present() ? args.second.Read(i) : 0.0f), i);
---
kiln: 1
op: weigh
doc: dst = src * (weights + 1), where the sum is made once.
args:
  src: {type: buffer, of: float}
  weights: {type: buffer, of: float, const: true, length: 1}
  dst: {type: buffer, of: float, access: write, length: src.length}
scratch:
  factor: {type: buffer, of: float, length: 1}
steps:
  - {name: pack, grid: {i: 1}, body: "args.factor.Write(args.weights.Read(0) + 1.0f, i);"}
  - name: apply
    grid: {i: dst.length}
    body: args.dst.Write(args.src.Read(i) * args.factor.Read(0), i);
---
kiln: 1
op: visit
doc: Counts the visits to each position of a grid of 14 x 5 x 4.
args:
  counts: {type: buffer, of: float, access: read_write, length: 280}
grid: {x: 14, y: 5, z: 4}
workgroup: [2, 1, 1]
body: |
  const int at = (z * 5 + y) * 14 + x;
  args.counts.Write(args.counts.Read(at) + 1.0f, at);
---
kiln: 1
op: turn
doc: Each group of `size` turns its part left by one, and adds the number of groups.
args:
  size: {type: int}
  data: {type: buffer, of: float, access: read_write}
  room: {type: buffer, of: float, space: local, length: size}
grid: {i: data.length}
guard: false
workgroup: [size]
body: |
  const int item = get_local_id(0);
  args.room.Write(args.data.Read(i), item);
  barrier(CLK_LOCAL_MEM_FENCE);
  args.data.Write(args.room.Read((item + 1) % args.size) + get_num_groups(0), i);
---
kiln: 1
op: number
doc: Writes each byte's index.
args:
  dst: {type: buffer, of: uchar, access: write}
grid: {i: dst.length}
body: |
  args.dst.Write((uchar)i, i);
---
kiln: 1
op: add_const
doc: dst = src + other.
args:
  src: {type: tensor, of: float}
  other: {type: tensor, of: float, const: true}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(args.src.Read(x, y, s, b) + args.other.Read(x, y, s, b), x, y, s, b);
---
kiln: 1
op: invert
args:
  src: {type: texture2d, of: float}
  dst: {type: texture2d, access: write, like: src}
grid: {x: dst.width, y: dst.height}
body: |
  args.dst.Write(1.0f - args.src.Read(x, y), x, y);
---
kiln: 1
pipeline: diamond
doc: dst = 3 * src. The first two steps can run together.
inputs:
  src: {type: buffer, of: float}
steps:
  - {op: sum, with: {first: src, dst: left}}
  - {op: sum, with: {first: src, second: src, dst: right}}
  - {op: sum, with: {first: left, second: right, dst: dst}}
outputs: [dst]
---
kiln: 1
pipeline: relay
doc: one = src, and two = 2 * src. The third step writes the memory that the second has read.
inputs:
  src: {type: buffer, of: float}
steps:
  - {op: sum, with: {first: src, dst: early}}
  - {op: sum, with: {first: early, dst: one}}
  - {op: sum, with: {first: src, second: src, dst: late}}
  - {op: sum, with: {first: late, dst: two}}
outputs: [one, two]
---
kiln: 1
pipeline: apart
doc: one = src, and two = 2 * src, with nothing between them.
inputs:
  src: {type: buffer, of: float}
steps:
  - {op: sum, with: {first: src, dst: one}}
  - {op: sum, with: {first: src, second: src, dst: two}}
outputs: [one, two]
