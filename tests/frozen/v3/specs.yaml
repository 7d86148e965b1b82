kiln: 1
op: totals
doc: Each group of four bytes becomes its running totals, through local memory and stores of bytes.
args:
  start: {type: int, default: 1}
  src: {type: buffer, of: uchar}
  dst: {type: buffer, access: write, like: src}
require:
  - src.length % 4 == 0
grid: {i: dst.length}
workgroup: [4]
guard: false
body: |
  __local int seen[4];
  const int lane = get_local_id(0);
  seen[lane] = args.src.Read(i);
  barrier(CLK_LOCAL_MEM_FENCE);
  int total = args.start + 10 * get_num_groups(0);
  for (int j = 0; j <= lane; j++) total += seen[j];
  args.dst.Write((uchar)total, i);
---
kiln: 1
op: mirror
doc: Each row, from right to left.
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(args.src.Read(args.src.Width() - 1 - x, y, s, b), x, y, s, b);
---
kiln: 1
op: scale
args:
  by: {type: float}
elementwise: in_out_value *= args.by;
---
kiln: 1
pipeline: chain
inputs:
  image: {type: tensor, shape: [1, 1, 2, 4]}
  gain: {type: float, default: 0.5}
steps:
  - {op: mirror, with: {src: image, dst: turned}}
  - {op: scale, with: {src: turned, by: gain, dst: result}}
outputs: [result]
