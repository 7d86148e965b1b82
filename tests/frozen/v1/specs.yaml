kiln: 1
op: ramp
doc: y += gain * x, with x repeated, plus a table's entry.
args:
  gain: {type: float, default: 2.0}
  x: {type: ring, of: float}
  table: {type: buffer, of: int, space: constant, data: [100, 200]}
  y: {type: buffer, of: float, access: read_write}
let: {half_way: y.length / 2}
params: {bonus: 0}
require:
  - {check: x.length <= y.length, message: x must not be longer than y}
grid: {i: y.length}
body: |
  const int extra = args.table.Read(i >= args.half_way) + ${bonus};
  args.y.Write(args.y.Read(i) + args.gain * args.x.At(i) + extra, i);
---
kiln: 1
op: row_sums
doc: Each element plus its two neighbours along the row.
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src, valid: {from: [src], border: {width: 1}}}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  FLT4 sum = (FLT4)(0);
  % for dx = -1, 1 do
  sum += args.src.ReadOrZero(x + ${dx}, y, s, b);
  % end
  args.dst.Write(sum, x, y, s, b);
variants:
  - name: staged
    when: src.height > 1
    scratch:
      pairs: {type: tensor, like: src}
    steps:
      - name: pair
        body: args.pairs.Write(args.src.Read(x, y, s, b) + args.src.ReadOrZero(x - 1, y, s, b), x, y, s, b);
      - name: finish
        body: args.dst.Write(args.pairs.Read(x, y, s, b) + args.src.ReadOrZero(x + 1, y, s, b), x, y, s, b);
---
kiln: 1
op: lift
args:
  by: {type: tensor, broadcast: true}
elementwise: in_out_value += args.by + (FLT)X_COORD;
---
kiln: 1
pipeline: chain
inputs:
  image: {type: tensor}
  amount: {type: float, default: 10}
steps:
  - {op: row_sums, with: {src: image, dst: sums}}
  - {op: lift, with: {src: sums, by: amount, dst: lifted}}
  - {op: std/mul, with: {a: lifted, b: -1, dst: result}}
outputs: [result]
