# Each selector of a tensor, in each form of its axes.
kiln: 1
op: map
abstract: true
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
---
kiln: 1
op: map_5d
abstract: true
axes: bdhwc
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, z: dst.depth, s: dst.slices, b: dst.batch}
---
kiln: 1
op: blur
doc: Averages each element with its eight neighbours, which count as zero outside the picture.
extends: map
body: |
  float4 total = (float4)(0.0f);
  % for i = 0, 8 do
  total += args.src.ReadOrZero<float>(x + ${i % 3 - 1}, y + ${i // 3 - 1}, s, b);
  % end
  args.dst.Write<float>(total / 9.0f, x, y, s, b);
---
kiln: 1
op: mirror
axes: hwc
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices}
body: |
  const FLT4 value = args.src.Read(args.src.Width() - 1 - x, args.src.Height() - 1 - y, s);
  args.dst.Write(value + (FLT)1, x, y, s);
---
kiln: 1
op: neighbours
doc: Sums the neighbours along every axis, so that each edge of the tensor is crossed.
extends: map_5d
body: |
  float4 total = (float4)(0.0f);
  for (int d = -1; d <= 1; d += 2) {
  % for _, at in ipairs({ "x + d, y, z, s, b", "x, y + d, z, s, b", "x, y, z + d, s, b",
  %                       "x, y, z, s + d, b", "x, y, z, s, b + d" }) do
    total += args.src.ReadOrZero<float>(${at});
  % end
  }
  args.dst.Write<float>(total, x, y, z, s, b);
---
kiln: 1
op: sizes
args:
  src: {type: tensor, axes: bdhwc}
  dst: {type: buffer, of: int, access: write, length: 6}
grid: {i: 1}
body: |
  % for i, size in ipairs({ "Batch", "Depth", "Height", "Width", "Channels", "Slices" }) do
  args.dst.Write(args.src.${size}(), ${i - 1});
  % end
---
kiln: 1
op: sample
extends: map
args:
  nearest: {type: tensor, access: write, like: src}
body: |
  const float u = 1.25f * x - 1.0f, v = 0.75f * y - 0.5f;
  args.dst.Write<float>(args.src.ReadBilinear<float>(u, v, s, b), x, y, s, b);
  args.nearest.Write(args.src.ReadNearest(u, v, s, b), x, y, s, b);
---
kiln: 1
op: sample_5d
extends: map_5d
args:
  nearest: {type: tensor, access: write, like: src}
body: |
  const float u = 1.25f * x - 1.0f, v = 0.75f * y - 0.5f, w = 1.5f * z - 0.25f;
  args.dst.Write<float>(args.src.ReadBilinear<float>(u, v, w, s, b), x, y, z, s, b);
  args.nearest.Write(args.src.ReadNearest(u, v, w, s, b), x, y, z, s, b);
---
kiln: 1
op: reverse_channels
extends: map
body: |
  FLT4 value;
  % for lane = 0, 3 do
  value.s${lane} = args.src.ReadPerChannel(x, y, max(args.src.Channels() - 4 * s - ${lane + 1}, 0), b);
  % end
  args.dst.Write(value, x, y, s, b);
---
kiln: 1
op: negate_channels
extends: map
storages: [dense]
grid: {c: dst.channels, x: dst.width, y: dst.height, b: dst.batch}
body: |
  args.dst.WritePerChannel(-args.src.ReadPerChannel(x, y, c, b), x, y, c, b);
---
kiln: 1
op: walk
doc: Doubles each element, and finds it by address from the start of its row.
extends: map
grid: {y: dst.height, b: dst.batch}
body: |
  const int from = args.src.GetAddress(0, y, 0, b), to = args.dst.GetAddress(0, y, 0, b);
  for (int s = 0; s < args.src.Slices(); s++)
    for (int x = 0; x < args.src.Width(); x++)
      args.dst.WriteLinear((FLT)2 * args.src.ReadLinear(from + s * args.src.SliceStride() + x),
                           to + s * args.dst.SliceStride() + x);
---
kiln: 1
op: pointers
doc: Reverses each run of eight elements, and adds the first element of all.
storages: [dense]
args:
  src: {type: tensor}
  first: {type: tensor, of: float}
  dst: {type: tensor, access: write, like: src}
require:
  - src.count % 8 == 0
grid: {i: {size: src.count, step: 8}}
body: |
  const float4 low = args.src.Load<float4>(i), high = args.src.LoadAligned<float4>(i + 4);
  args.dst.StoreAligned<float4>(high.wzyx + *args.first.GetPtr(), i);
  args.dst.Store<float3>(low.wzy + *args.first.GetPtr(), i + 4);
  args.dst.Store<float>(args.src.Load<float>(i) + *args.first.GetPtr(), i + 7);
---
kiln: 1
op: side_effects
doc: Selectors nest and evaluate each argument once. Locals, comments and strings are left alone.
extends: map
args:
  columns: {type: buffer, of: int}
body: |
  int i = x, dst = y, src = s; /* Not args.missing.Read(), */
  const int size = sizeof "args.src"; // nor args.missing.
  FLT4 value = args.src.ReadOrZero(args.columns.Read(i++), dst++, src++, (0, b));
  const FLT moved = size + i - x + dst - y + src - s;
  args.dst.Write(value += moved, --i, --dst, --src, b);
---
kiln: 1
op: optional
extends: map
args:
  extra: {type: tensor, optional: true}
body: |
  FLT4 value = args.src.Read(x, y, s, b);
  if (args.extra.Present()) value -= args.extra.Read(x, y, s, b);
  args.dst.Write(value, x, y, s, b);
---
kiln: 1
op: accumulate
args:
  src: {type: tensor}
  total: {type: tensor, access: read_write}
grid: {x: total.width, y: total.height, s: total.slices, b: total.batch}
body: |
  args.total.Write(args.total.Read(x, y, s, b) + args.src.Read(x, y, s, b), x, y, s, b);
---
kiln: 1
op: own_store
doc: Copies, and stores by itself after linked code has run.
extends: map
storages: [dense]
require:
  - src.channels % 4 == 0
body: |
  FLT4 value = args.src.Read(x, y, s, b);
  args.dst.Linking(value, x, y, s, b);
  args.dst.Store<FLT4>(value, ((b * args.dst.Height() + y) * args.dst.Width() + x) * args.dst.Channels() + 4 * s);
---
kiln: 1
op: add_place
args:
  other: {type: tensor, broadcast: true}
  gain: {type: half}
elementwise: |
  in_out_value = in_out_value * (FLT)args.gain + args.other + (FLT)(X_COORD - Y_COORD + S_COORD - B_COORD);
---
kiln: 1
pipeline: chain
doc: Crosses from dense into the storage and back, with code linked into a Write and a Linking.
inputs:
  src: {type: tensor}
  bias: {type: tensor}
steps:
  - op: blur
    with: {src: src, dst: blurred}
  - op: add_place
    with: {src: blurred, other: bias, gain: 0.5, dst: placed}
  - op: blur
    with: {src: placed, dst: again}
  - op: own_store
    with: {src: again, dst: copied}
  - op: add_place
    with: {src: copied, other: bias, gain: -2, dst: dst}
outputs: [dst]
