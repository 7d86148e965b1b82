kiln: 1
op: weigh
doc: dst = src * 2 * weights, along rows of four. Each variant is wrong where its `when` fails.
storages: [dense]
args:
  src: {type: tensor, of: float, rank: 2}
  weights: {type: tensor, of: float, const: true}
  dst: {type: tensor, access: write, like: src}
scratch:
  doubled: &doubled {type: buffer, of: float4, length: 1}
steps:
  - &pack
    name: pack
    grid: {i: 1}
    body: args.doubled.Write(2.0f * args.weights.Read(0, 0, 0, 0), 0);
  - name: apply
    grid: {x: dst.width}
    body: args.dst.Write(args.src.Read(x, 0, 0, 0) * args.doubled.Read(0), x, 0, 0, 0);
variants:
  - name: together
    when: src.width <= 8
    scratch:
      doubled: *doubled
      held: {type: buffer, of: float4, space: local, length: src.width}
    steps:
      - *pack
      - name: apply
        grid: {x: dst.width}
        workgroup: [dst.width]
        guard: false
        body: |
          args.held.Write(args.src.Read(get_local_size(0) - 1 - x, 0, 0, 0), get_local_size(0) - 1 - x);
          barrier(CLK_LOCAL_MEM_FENCE);
          args.dst.Write(args.held.Read(x) * args.doubled.Read(0), x, 0, 0, 0);
  - name: pairs
    when: src.width % 2 == 0
    scratch:
      doubled: *doubled
      staged: {type: buffer, of: float4, length: src.width}
    steps:
      - *pack
      - name: stage
        grid: {x: dst.width}
        body: args.staged.Write(args.src.Read(x, 0, 0, 0), x);
      - name: apply
        grid: {pair: dst.width / 2}
        body: |
          for (int x = 2 * pair; x < 2 * pair + 2; x++)
            args.dst.Write(args.staged.Read(x) * args.doubled.Read(0), x, 0, 0, 0);
---
kiln: 1
op: keep
storages: [dense]
args:
  rows: {type: tensor, of: float, rank: 2}
  at: {type: int}
  cache: {type: tensor, of: float, access: read_write, rank: 2}
grid: {x: rows.width}
body: args.cache.Write(args.rows.Read(x, 0, 0, 0), args.at + x, 0, 0, 0);
---
kiln: 1
op: total
storages: [dense]
args:
  rows: {type: tensor, of: float, rank: 2}
  gains: {type: float4}
  dst: {type: tensor, of: float, access: write, shape: [4]}
grid: {i: 1}
body: |
  float4 sum = (float4)(0.0f);
  for (int x = 0; x < args.rows.Width(); x++) sum += args.rows.Read(x, 0, 0, 0);
  args.dst.Write(sum * args.gains, 0, 0, 0, 0);
---
kiln: 1
op: count_from
storages: [dense]
args:
  start: {type: int}
  count: {type: int}
  dst: {type: tensor, of: float, access: write, shape: [count, 4]}
grid: {x: count}
body: args.dst.Write((float4)(args.start + x), x, 0, 0, 0);
---
kiln: 1
pipeline: stream
doc: >-
  Row i becomes 2 * (1, 2, 3, 4) * rows[i] + n + i, and goes to place position + i of the cache. The
  sum is that of the cache up to there, weighed again, times the gains.
weights: ../runtime/taps.safetensors
dims: {n: {max: 40}, position: {min: 0, max: 299}}
inputs:
  rows: {type: tensor, of: float, shape: [n, 4]}
  position: {type: int}
  gains: {type: float4, default: [1.0, 1.0, 1.0, 1.0]}
require: [position + n <= 300]
state:
  cache: {of: float, shape: [300, 4]}
steps:
  - {op: count_from, with: {start: n, count: n, dst: counted}}
  - {op: weigh, with: {src: rows, weights: taps, dst: weighed}}
  - {op: std/add, with: {a: weighed, b: counted, dst: fresh}}
  - {op: keep, with: {rows: fresh, at: position, cache: cache}}
  - {op: std/slice, with: {src: cache, starts: [0], ends: [position + n], dst: seen}}
  - {op: weigh, with: {src: seen, weights: taps, dst: again}}
  - {op: total, with: {rows: again, gains: gains, dst: sum}}
outputs: [fresh, sum]
---
kiln: 1
pipeline: joined
doc: The sum of two lists of numbers, negated, in fours. The first may be empty.
dims: {past: {min: 0, max: 20}, now: {min: 4, max: 32, multiple: 4}}
inputs:
  old: {type: tensor, of: float, shape: [past]}
  young: {type: tensor, of: float, shape: [now]}
steps:
  - {op: std/neg, with: {src: old, dst: a}}
  - {op: std/neg, with: {src: young, dst: b}}
  - {op: std/concat, with: {a: a, b: b, dst: both}}
  - {op: std/slice, with: {src: both, starts: [past % 4], ends: [past + now], dst: last}}
  - {op: std/reshape, with: {src: last, shape: [-1, 4], dst: rows}}
  - {op: total, with: {rows: rows, gains: [1.0, 1.0, 1.0, 1.0], dst: sum}}
outputs: [sum]
---
kiln: 1
pipeline: tally
doc: Has state and no dims.
weights: ../runtime/taps.safetensors
inputs:
  rows: {type: tensor, of: float, rank: 2}
  at: {type: int}
state:
  cache: {of: float, shape: [16, 4]}
steps:
  - {op: weigh, with: {src: rows, weights: taps, dst: weighed}}
  - {op: keep, with: {rows: weighed, at: at, cache: cache}}
  - {op: total, with: {rows: cache, gains: [1.0, 1.0, 1.0, 1.0], dst: sum}}
outputs: [sum]
---
kiln: 1
pipeline: spread
doc: The sum can be fused into the count, except where that has one row and the other has more.
dims: {n: {max: 3}, m: {max: 3}}
inputs:
  n: {type: int}
  rows: {type: tensor, of: float, shape: [m, 4]}
steps:
  - {op: count_from, with: {start: 7, count: n, dst: counted}}
  - {op: std/add, with: {a: counted, b: rows, dst: sum}}
outputs: [sum]
