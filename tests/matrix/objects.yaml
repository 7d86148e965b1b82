# Every object but the tensor: buffers in each address space, textures, owned and custom memory.
kiln: 1
op: spaces
doc: Reverses each run of 8 through local memory, and scales by a table in constant memory.
args:
  src: {type: buffer, restrict: true}
  table: {type: buffer, of: float, space: constant}
  tile: {type: buffer, of: float, space: local, access: read_write, length: 8}
  dst: {type: buffer, access: write, like: src}
grid: {i: src.length}
guard: false
workgroup: [8]
body: |
  const int lane = get_local_id(0);
  args.tile.Write(i < args.src.Length() ? args.src.Read<float>(i) : 0.0f, lane);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float scale = args.table.GetPtr()[i % args.table.Length()];
  if (i < args.dst.Length()) args.dst.Write<float>(args.tile.Read(7 - lane) * scale, i);
---
kiln: 1
op: vectors
args:
  pairs: {type: buffer, of: short2, attributes: ["aligned(4)"]}
  halves: {type: buffer, of: half8}
  dst: {type: buffer, of: float4, access: write, length: pairs.length}
grid: {i: dst.length}
body: |
  const float8 wide = args.halves.Read<float>(i);
  args.dst.Write(wide.even + wide.odd * convert_float2(args.pairs.Read(i)).xyxy, i);
---
kiln: 1
op: biases
args:
  src: {type: tensor}
  bias: {type: linear}
  dst: {type: tensor, access: write, like: src}
  doubled: {type: linear, access: write, like: bias}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  const FLT4 bias = args.bias.Read(s);
  args.dst.Write(args.src.Read(x, y, s, b) + dot(bias, (FLT4)(1)) + (FLT)args.bias.Length(), x, y, s, b);
  if (x + y + b == 0) args.doubled.Write(bias + bias, s);
---
kiln: 1
op: owned
args:
  taps: {type: buffer, of: int, data: [3, -1, 4]}
  steps: {type: buffer, space: constant, data: [0.5, 0.25]}
  bias: {type: linear, data: [1, 2, 3, 4, 5, 6]}
  gains: {type: linear, storage: image2d, data: [6, 5, 4, 3, 2]}
  palette: {type: texture2d, data: [[[1, 2, 3, 4], [5, 6, 7, 8]], [[-1, -2, -3, -4], [0, 9, 0, 9]]]}
  pattern: {type: tensor, data: [[[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]]}
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  float4 value = args.src.Read<float>(x, y, s, b) * args.taps.Read<float>(x % args.taps.Length());
  value += args.steps.Read<float>(y % 2) + args.bias.Read<float>(s) * args.gains.Read<float>(s);
  value += args.palette.Read<float>(x % args.palette.Width(), y % args.palette.Height());
  args.dst.Write<float>(value + args.pattern.ReadOrZero<float>(x, y, s, b), x, y, s, b);
---
kiln: 1
op: turn_texture
args:
  src: {type: texture2d, of: [float, half, uchar, int]}
  dst: {type: texture2d, of: src, access: write}
grid: {x: dst.width, y: dst.height}
body: |
  args.dst.Write(args.src.Read(args.src.Width() - 1 - y, args.src.Height() - 1 - x), x, y);
---
kiln: 1
op: layers_to_volume
args:
  src: {type: image2d_array}
  dst: {type: image3d, access: write}
grid: {x: src.width, y: src.height, z: src.depth}
body: |
  args.dst.Write(args.src.Read(x, y, args.src.Depth() - 1 - z), x, y, z);
---
kiln: 1
op: volume_to_layers
args:
  src: {type: image3d}
  dst: {type: image2d_array, access: write}
grid: {x: src.width, y: src.height, z: src.depth}
body: |
  args.dst.Write(args.src.Read(x, y, args.src.Depth() - 1 - z) + (FLT)get_image_width(args.src.GetHandle()), x, y, z);
---
kiln: 1
op: reverse_pixels
args:
  src: {type: image_buffer}
  dst: {type: image_buffer, access: write}
grid: {x: src.width}
body: |
  args.dst.Write(args.src.Read(args.src.Width() - 1 - x), x);
---
kiln: 1
op: custom
prelude: |
  typedef struct { int offset, gain; } line;
args:
  lines: {type: custom, declare: "__global const line *"}
  dst: {type: buffer, of: int, access: write, length: 3}
grid: {i: dst.length}
body: |
  args.dst.Write(args.lines[i].gain * i + args.lines[i].offset, i);
---
kiln: 1
op: six_axes
doc: Writes each work-item's own index, on a grid with more axes than OpenCL has, and steps.
args:
  dst: {type: buffer, of: int, access: write, length: 3 * 2 * 3 * 1 * 2 * 5}
grid: {a: {size: 7, step: 3}, b: 2, c: {size: 6, step: 2}, d: 1, e: 2, f: 5}
body: |
  const int index = a / 3 + 3 * (b + 2 * (c / 2 + 3 * (d + e + 2 * f)));
  args.dst.Write(index, index);
