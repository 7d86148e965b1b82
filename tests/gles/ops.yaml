kiln: 1
op: scale
doc: dst = src * gain + bias.
args:
  gain: {type: float, default: 2.0}
  src: {type: buffer, of: float}
  bias: {type: buffer, of: float, optional: true}
  dst: {type: buffer, of: float, access: write, length: src.length}
grid: {i: dst.length}
body: |
  float value = args.src.Read(i) * args.gain;
  if (args.bias.Present()) value += args.bias.Read(i);
  args.dst.Write(value, i);
---
kiln: 1
op: visit
doc: Counts the visits to each position, in groups of two.
args:
  width: {type: int}
  height: {type: int, default: 1}
  depth: {type: int, default: 1}
  counts: {type: buffer, of: int, access: read_write, length: width * height * depth}
grid: {x: width, y: height, z: depth}
workgroup: [2, 1, 1]
body: |
  const int at = (z * args.height + y) * args.width + x;
  args.counts.Write(args.counts.Read(at) + 1, at);
---
kiln: 1
op: mirror
doc: Each group reverses its part through local memory, and adds the number of groups.
args:
  data: {type: buffer, of: float, access: read_write}
  room: {type: buffer, of: float, space: local, length: 256}
grid: {i: data.length}
guard: false
workgroup: [128]
body: &mirror |
  const int item = get_local_id(0), last = get_local_size(0) - 1;
  args.room.Write(args.data.Read(i), item);
  barrier(CLK_LOCAL_MEM_FENCE);
  args.data.Write(args.room.Read(last - item) + get_num_groups(0), i);
variants:
  - {name: wide, guard: false, workgroup: [256], body: *mirror}
---
kiln: 1
op: paint
doc: dst = src * tint.
args:
  src: {type: texture2d, of: float}
  tint: {type: texture2d, of: float, const: true}
  dst: {type: texture2d, access: write, like: src}
grid: {x: dst.width, y: dst.height}
body: |
  args.dst.Write(args.src.Read(x, y) * args.tint.Read(0, 0), x, y);
---
kiln: 1
op: shift
doc: Moves each row left by one, in a circle.
args:
  src: {type: tensor, of: float}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(args.src.Read((x + 1) % args.src.Width(), y, s, b), x, y, s, b);
---
kiln: 1
op: plus
args:
  other: {type: tensor, broadcast: true}
elementwise: |
  in_out_value += args.other;
---
kiln: 1
pipeline: shift_four
doc: The third step writes where the second has read.
inputs:
  src: {type: tensor, of: float}
steps:
  - {op: shift, with: {src: src, dst: one}}
  - {op: shift, with: {src: one, dst: two}}
  - {op: shift, with: {src: two, dst: three}}
  - {op: shift, with: {src: three, dst: dst}}
outputs: [dst]
---
kiln: 1
pipeline: shift_and_add
doc: Fused, it binds five buffers.
inputs:
  src: {type: tensor, of: float}
  a: {type: tensor, of: float}
  b: {type: tensor, of: float}
  c: {type: tensor, of: float}
steps:
  - {op: shift, with: {src: src, dst: moved}}
  - {op: plus, with: {src: moved, other: a, dst: one}}
  - {op: plus, with: {src: one, other: b, dst: two}}
  - {op: plus, with: {src: two, other: c, dst: dst}}
outputs: [dst]
