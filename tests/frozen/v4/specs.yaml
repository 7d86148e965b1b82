kiln: 1
op: priced
doc: Writes the mark of the variant that ran.
args:
  n: int
  dst: {type: buffer, of: int, access: write, length: 1}
params: {mark: 1}
grid: {i: 1}
body: |
  args.dst.Write(${mark}, i);
variants:
  - {name: rising, when: n > 0, cost: 0.5 * n, params: {mark: 2}}
  - {name: level, when: n > 0, cost: 10 + 1.0 / device.compute_units, params: {mark: 3}}
  - name: hopper
    needs: [wgmma, large_local_memory]
    when: n < 0
    params: {mark: 4}
    substitutions: {".target sm_90": ".target sm_90a"}
---
kiln: 1
op: twice
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
largest_literal: 1
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(2 * args.src.Read(x, y, s, b), x, y, s, b);
---
kiln: 1
op: last_rows
doc: All rows but the first, as a view where that is possible.
args:
  src: {type: tensor, rank: 2}
  dst: {type: tensor, access: write, shape: [src.width - 1, src.channels]}
views:
  dst: {in: src, offset: "src.strides[-2]", strides: "src.strides[i]"}
grid: {x: dst.width, s: dst.slices}
body: |
  args.dst.Write(args.src.Read(x + 1, 0, s, 0), x, 0, s, 0);
---
kiln: 1
pipeline: tail
inputs:
  rows: {type: tensor, shape: [3, 16]}
steps:
  - {op: twice, with: {src: rows, dst: doubled}}
  - {op: last_rows, with: {src: doubled, dst: part}}
  - {op: twice, with: {src: part, dst: result}}
outputs: [result]
