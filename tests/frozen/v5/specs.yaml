kiln: 1
op: accumulate
args:
  rows: {type: tensor, of: float, storage: dense, rank: 2}
  total: {type: tensor, of: float, storage: dense, access: read_write, shape: [4]}
  gains: {type: float4}
  bias: {type: floats, length: 4, default: [0, 0, 0, 100]}
  share: {type: float}
let: {count: "rows.shape[0]"}
require: [total.contiguous]
grid: {i: 4}
body: |
  float sum = 0.0f;
  for (int r = 0; r < args.count; r++) sum += args.rows.ReadPerChannel<float>(r, 0, i, 0);
  const float gain = i < 2 ? args.gains.x : args.gains.w;
  args.total.Store<float>(args.total.Load<float>(i) + sum * gain * args.share + args.bias[i], i);
---
kiln: 1
pipeline: means
inputs:
  rows: {type: tensor, of: float, rank: 2}
  gains: {type: float4}
  scale: {type: int}
require: [scale > 0]
state:
  total: {of: float, shape: [4]}
steps:
  - op: accumulate
    with: {rows: rows, total: total, gains: gains, share: "float(scale) / rows.shape[0]"}
outputs: [total]
---
kiln: 1
pipeline: running
dims:
  n: {max: 8, multiple: 2}
  skip: {min: 0, max: 1}
inputs:
  x: {type: tensor, of: float, shape: [n, 4]}
  skip: {type: int, default: 0}
  scale: {type: int, default: 1}
  gains: {type: float4, default: [1, 0, 0, -1]}
steps:
  - {op: std/slice, with: {src: x, starts: [skip], ends: [n], dst: rows}}
  - {op: means, with: {rows: rows, gains: gains, scale: 2 * scale, total: sums}}
outputs: [sums]
