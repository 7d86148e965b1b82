# What std/attention and std/cached_attention share. Each says how many `queries` and `heads` q has, and gives `most_keys`,
# a bound on `seen_keys` by which variants are chosen and their scratch is sized.
kiln: 1
op: attending
abstract: true
axes: bdhwc
params: {tile_m: 2, runs: 2}
let:
  keys: k.width
  key_heads: k.height
  group: heads / max(key_heads, 1)
  rows: queries * group
  sets: q.batch * q.depth * key_heads
  tiles: ceil_div(rows, tile_m)
  gain: "scale == 0 ? 1 / sqrt(max(q.channels, 1)) : scale"
  horizon: "causal ? max(-queries, min(position, keys)) + 1 : keys"
  seen_keys: max(0, min(queries - 1 + horizon, keys))
  parts: 1
  part_keys: keys
scratch:
  totals: {type: buffer, of: float4, access: read_write, length: "max(1, sets * tiles * tile_m * v.slices)"}
grid: {tile: tiles, set: sets}
template: kernels/attention/direct.cl
# Each `timing` was fitted on an H200, by tests/bench/fit_costs.py. A compute unit holds `resident` work-groups.
variants:
  - name: cpu
    classes: [cpu]
    when: &narrow max(q.channels, v.channels) <= most
    params: {most: 256, tile_m: 64, tile_n: 48, block: 6}
    workgroup: [1, 1]
    template: kernels/attention/cpu.cl

  - &mma
    name: mma_64
    classes: [nvidia]
    precisions: [f32, mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when: [k.element_size == 2, *narrow, gain > 0, &some keys > 0 && v.channels > 0]
    params: &mma_params
      {core: mma, most: 64, tile_m: 64, tile_n: 64, threads: 128, stages: 2, resident: 4, timing: [8, 5.43, 0.264, 0.383, 0.536]}
    let: &tasks
      slabs: 1
      tasks: tiles * sets * slabs
      band: "causal ? max(1, (1 << 22) / max(1, seen_keys * (q.channels + v.channels))) : 1"
      # A part must be long enough to repay the writing and merging of its rows.
      least_part: max(256, 16 * min(rows, tile_m))
      most_parts: max(1, min(64, most_keys / least_part, resident * device.compute_units / max(1, tasks)))
      parts: max(1, min(most_parts, seen_keys / least_part))
      part_keys: round_up(ceil_div(seen_keys, parts), tile_n)
    cost: ${require("kernels.attention.cost")(params)}
    scratch:
      partials: {type: buffer, of: float4, length: "most_parts == 1 ? 1 : sets * rows * most_parts * (v.slices + 1)"}
    steps:
      - &attend
        name: attend
        grid: {worker: tiles * sets * threads, piece: parts * slabs}
        guard: false
        workgroup: [threads, 1]
        template: kernels/attention/tensor.cl
      - &merge
        name: merge
        params: {merging: true}
        grid: {s: v.slices, row: "parts == 1 ? 0 : rows", set: sets}
        workgroup: [16, 2]  # The grid may be empty at prepare, which would choose groups of one.
        template: kernels/attention/merge.cl
  - <<: *mma
    name: mma_128
    params: {<<: *mma_params, most: 128, tile_n: 32, stages: 3, resident: 3, timing: [5, 6.14, 0.452, 0, 0.445]}
  - <<: *mma
    name: mma_256
    params: {<<: *mma_params, most: 256, tile_n: 32, stages: 1, resident: 2, timing: [4, 4.83, 0.381, 1.24, 1.21]}

  - &wgmma
    <<: *mma
    name: wgmma_32
    needs: [ptx, sm80, wgmma, large_local_memory]
    params: &wgmma_params {<<: *mma_params, core: wgmma, most: 32, resident: 4, timing: [8, 3.77, 0.897, 0.304, 0.161]}
    steps:
      - <<: *attend
        substitutions:
          "//wgmma:": ""
          .target sm_90: .target sm_90a
          .reqntid: .minnctapersm ${resident} .reqntid
      - *merge
  - <<: *wgmma
    name: wgmma_64
    params: {<<: *wgmma_params, most: 64, resident: 4, timing: [8, 5.63, 0.404, 0.202, 0.335]}
  - <<: *wgmma
    name: wgmma_64_long
    params: {<<: *wgmma_params, most: 64, tile_n: 128, resident: 3, timing: [8, 6.34, 0.374, 0.313, 0.65]}
  - <<: *wgmma
    name: wgmma_96
    params: {<<: *wgmma_params, most: 96, resident: 3, timing: [8, 5.38, 0.331, 0.527, 0.458]}
  - <<: *wgmma
    name: wgmma_128
    params: {<<: *wgmma_params, most: 128, stages: 1, resident: 3, timing: [8, 6.47, 0.177, 0.418, 0.586]}
  - <<: *wgmma
    name: wgmma_128_long
    params: {<<: *wgmma_params, most: 128, tile_n: 96, stages: 1, resident: 3, timing: [8, 6.7, 0.351, 0.551, 0.844]}
  - <<: *wgmma
    name: wgmma_160
    params: {<<: *wgmma_params, most: 160, stages: 1, resident: 3, timing: [16, 5.61, 0.251, 0.844, 0.76]}
  - <<: *wgmma
    name: wgmma_256
    params: {<<: *wgmma_params, most: 256, tile_n: 32, resident: 2, timing: [12, 5.11, 0, 1.6, 0.808]}

  - &tiled
    <<: *mma
    name: tiled_64
    classes: [nvidia, apple, generic]
    precisions: [f32, mixed, f16]
    needs: [local_memory]
    when: *some
    params: &tiled_params
      {tile_m: 64, tile_n: 64, threads: 128, across: 8, item_s: 2, tile_s: 8, unroll: 2, early: true, resident: 2, timing: [2, 0, 6.29, 1.06, 1.2]}
    let: {<<: *tasks, slabs: "ceil_div(v.slices, across * item_s)", least_part: 256}
    steps: [{<<: *attend, template: kernels/attention/tiled.cl}, *merge]
  - <<: *tiled
    name: tiled_96
    params: {<<: *tiled_params, item_s: 3, timing: [8, 5.56, 1.85, 0.362, 5.74]}
  - <<: *tiled
    name: tiled_128
    params: {<<: *tiled_params, item_s: 4, timing: [16, 5.31, 3.12, 0.676, 7.53]}
  - <<: *tiled
    name: tiled_160
    params: {<<: *tiled_params, item_s: 5, early: false, unroll: 1, timing: [2, 0, 14.3, 0.675, 4.44]}
  - <<: *tiled
    name: tiled_160_short
    params: {<<: *tiled_params, item_s: 5, tile_m: 48, timing: [2, 0, 6.4, 4.21, 4.76]}
  - <<: *tiled
    name: tiled_256
    params: {<<: *tiled_params, item_s: 8, threads: 256, resident: 1, timing: [5, 0, 7.34, 1.48, 15.9]}
  - <<: *tiled
    name: tiled_small
    params: {<<: *tiled_params, threads: 256, early: false, unroll: 1, timing: [8, 3.49, 0.714, 0.699, 4.83]}
  - <<: *tiled
    name: tiled_few
    params: {<<: *tiled_params, tile_m: 8, tile_n: 32, threads: 64, item_s: 2, tile_s: 16, resident: 8, timing: [6, 1.38, 2.61, 0, 0.119]}

  # The above spill on AMD and Intel, so these give a work-item less. Their timings are guesses.
  # Without `unroll_all`, Intel keeps the totals in memory.
  - &lean
    <<: *tiled
    name: lean_64
    classes: [amd, intel]
    params: &lean_params {<<: *tiled_params, threads: 256, unroll_all: true, timing: [2, 3, 1, 1, 4]}
  - <<: *lean
    name: lean_96
    params: &late_params {<<: *lean_params, item_s: 3, early: false, unroll: 1, timing: [2, 3, 1, 1.5, 5.5]}
  - <<: *lean
    name: lean_128
    params: {<<: *late_params, tile_n: 32, item_s: 4, timing: [2, 3, 0.5, 2, 3.6]}
  - <<: *lean
    name: lean_few
    params: {<<: *lean_params, tile_m: 8, tile_n: 32, threads: 64, resident: 8, early: false, unroll: 1, timing: [8, 3, 1, 0.2, 0.8]}

  # Mali has 64 registers. Eight keys do not fit them, nor do the addresses of a head that a literal size unrolls.
  - {name: one_run, classes: [mali], params: {runs: 1}, largest_literal: 1}
---
kiln: 1
op: attention
extends: attending
doc: >-
  softmax(scale * q k' + mask) v for each head, in one pass that never stores the scores. Sums and the softmax are in
  float. Heads that lie side by side in a projection need no copy: pass strided views. A query whose mask is all the lowest
  float gets the mean of v, as when this is spelt out, and one whose scores are all minus infinity gets `unseen`.
args:
  q: {type: tensor, doc: "[..., H, L, D]"}
  k: {type: tensor, doc: "[..., G, S, D]. G divides H, and each head serves H / G neighbouring heads of q."}
  v: {type: tensor, doc: "[..., G, S, E]"}
  mask:
    type: tensor
    of: [FLT, float, bool]
    storage: dense
    optional: true
    doc: Broadcasts to [..., H, L, S]. Floats are added to the scores. A float mask may go with halves. A bool hides the keys where it is false, so give a mask of 0 and 1 as bool.
  scale: {type: float, default: 0.0, doc: 0 stands for 1 / sqrt(D).}
  causal: {type: bool, default: false, doc: Query i sees only the keys up to position + i. No later key than the last query's is read.}
  position: {type: int, default: 0, doc: "S - L aligns the last query with the last key, as after a cache."}
  fill: {type: float, default: -.inf, doc: The score of a key that a bool mask hides.}
  unseen: {type: float, default: 0.0, doc: 0 or NaN.}
  dst: {type: tensor, access: write, like: q, channels: v.channels, doc: "[..., H, L, E]"}
let:
  queries: q.width
  heads: q.height
  most_keys: seen_keys
  late_gain: "mask.present ? 1.0 : gain"
  mask_aligned: >-
    mask.present && mask.broadcast_strides[-1] == 1 && keys % 8 == 0 &&
    mask.row_alignment >= min(16, 8 * mask.element_size)
require:
  - {check: "min(q.rank, k.rank, v.rank) >= 2", message: "q, k and v must have at least two axes"}
  - {check: q.channels == k.channels && q.channels > 0, message: "q and k must agree in their last axis, which cannot be empty"}
  - {check: "all(j, 4, k.shape[-2 - j] == v.shape[-2 - j])", message: k and v must agree in all but their last axis}
  - {check: q.batch == k.batch && q.depth == k.depth, message: q and k must agree in the axes before the heads}
  - {check: group * key_heads == q.height, message: the heads of k must divide those of q}
  - check: >-
      !mask.present || all(j, 5, mask.shape[-1 - j] == 1 || mask.shape[-1 - j] == (j == 0 ? keys : q.shape[-1 - j]))
    message: mask must broadcast to the scores, [..., H, L, S]
  - {check: unseen == 0 || unseen != unseen, message: unseen must be 0 or NaN}
