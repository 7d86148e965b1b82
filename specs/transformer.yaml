# The steps of a language model that lie between its products.
kiln: 1
op: swiglu
doc: silu(gate) * up, the gated activation.
axes: bdhwc
any_width: true
input: gate
args:
  gate: {type: tensor}
  up: {type: tensor, of: gate, broadcast: true}
elementwise: |
  const ${T} x = in_out_value < -100 ? (${T})(-100) : in_out_value;
  in_out_value = x / (1 + ${require("kernels.math").exp(T)}(-x)) * args.up;
---
kiln: 1
op: rotating
abstract: true
axes: hwc
args:
  src: {type: tensor}
  position: {type: int, default: 0, doc: That of the first token.}
  base: {type: float, default: 10000.0}
  rotated: {type: int, default: 0, doc: "R: how many of a head's channels turn, from the first. 0 stands for D."}
  neighbours: {type: bool, default: true, doc: "Pair i is the channels 2i and 2i + 1. Otherwise it is i and i + R / 2."}
  scale: {type: float, default: 1.0, doc: Multiplies the positions.}
  divisors: {type: tensor, of: float, storage: dense, optional: true, const: true, doc: "[R / 2]. Each is positive, and divides the frequency of its pair."}
let:
  pairs: "(rotated == 0 ? dst.channels : rotated) / 2"
  # In fixed point: the turns of the first pair for each position, and the ratio of one pair's to the last one's.
  first_rate: floor(scale / 6.283185307179586 * (1 << 56))
  ratio: min(floor(pow(base, -1.0 / max(pairs, 1)) * (1 << 62)), (1 << 62) - 1)
require:
  - {check: position >= 0, message: position cannot be negative}
  - {check: "rotated >= 0 && rotated <= dst.channels && (rotated == 0 ? dst.channels : rotated) % 2 == 0", message: the rotated channels must be an even number of those of a head}
  - {check: base >= 1 && base < 1e38, message: base must be finite and at least 1}
  - {check: scale >= 0 && scale <= 256, message: scale must be from 0 to 256}
  - {check: "!divisors.present || divisors.rank == 1 && divisors.channels == pairs", message: divisors must have one number for each pair}
scratch:
  rates: {type: buffer, of: uint2, length: "max(pairs, 1)"}
---
kiln: 1
op: rotary
extends: rotating
doc: >-
  The rotary embedding. In each head of token t, pair i turns by (position + t) * scale * base^(-2i / R) / divisors[i].
  Angles are reduced in integers, so they are as accurate at any position as at the first.
args:
  src: {type: tensor, rank: 3, doc: "[L, H, D]"}
  dst: {type: tensor, access: write, like: src}
steps:
  - {name: rates, grid: {pair: pairs}, template: kernels/rotary/rates.cl}
  - {name: turn, grid: {s: dst.slices, head: dst.width, token: dst.height}, template: kernels/rotary/plain.cl}
---
kiln: 1
op: rotary_cache
extends: rotating
doc: >-
  Turns the queries and keys of a projection as std/rotary does, and writes its keys and values into their caches, from `position` on.
  With a gain, each head is first divided by its root mean square, and multiplied by the gain. All results saturate at 65504, the largest half.
storages: [dense]
args:
  src: {type: tensor, rank: 2, doc: "[L, (H + 2G) * D]: the queries, keys and values of each token."}
  keys: {type: tensor, of: half, access: read_write, rank: 3, doc: "[G, context, D]. D is a multiple of 4."}
  values: {type: tensor, of: half, access: read_write, rank: 3, doc: "[G, context, D]"}
  q_gain: {type: tensor, optional: true, doc: "[D]"}
  k_gain: {type: tensor, optional: true, doc: "[D]"}
  epsilon: {type: float, default: 1.0e-6, doc: Added to the mean of the squares.}
  dst: {type: tensor, access: write, of: src, shape: [src.width, "max(heads, 0)", keys.channels], doc: "[L, H, D]: the queries."}
let:
  heads: src.channels / max(keys.channels, 1) - 2 * keys.height
  # The work-items of a head each sum all its squares, so a prompt takes fewer of them.
  sharers: "(q_gain.present || k_gain.present) && src.width > 8 ? min(keys.slices, 8) : keys.slices"
require:
  - {check: keys.shape == values.shape, message: keys and values must have the same shape}
  - {check: keys.channels > 0 && keys.channels % 4 == 0, message: the size of a head must be a multiple of 4}
  - {check: "heads > 0 && src.channels % max(keys.channels, 1) == 0", message: "src must hold whole heads: some of queries, then those of both caches"}
  - {check: position + src.width <= keys.width, message: the tokens at this position must fit in the cache}
  - {check: "!q_gain.present || q_gain.rank == 1 && q_gain.channels == keys.channels", message: q_gain must have the size of a head}
  - {check: "!k_gain.present || k_gain.rank == 1 && k_gain.channels == keys.channels", message: k_gain must have the size of a head}
steps:
  - {name: rates, grid: {pair: pairs}, template: kernels/rotary/rates.cl}
  - {name: turn, grid: {sharer: sharers, head: heads + 2 * keys.height, token: src.width}, template: kernels/rotary/cache.cl}
---
kiln: 1
op: cached_attention
extends: std/attending
doc: >-
  Causal attention over caches of halves, as std/rotary_cache fills them. Query i sees the keys up to position + i, and no later one
  is read. Sums and the softmax are in float, but NVIDIA's tensor cores round a prompt's queries and weights to halves.
  In a pipeline with dims or state, a new position compiles and allocates nothing.
storages: [dense]
args:
  q: {type: tensor, rank: 3, doc: "[L, H, D]"}
  k: {type: tensor, of: half, rank: 3, doc: "[G, context, D]. G divides H, and each head serves H / G neighbouring heads of q."}
  v: {type: tensor, of: half, rank: 3, doc: "[G, context, D]"}
  position: {type: int, default: 0, doc: How many keys come before that of the first query.}
  scale: {type: float, default: 0.0, doc: 0 stands for 1 / sqrt(D).}
  dst: {type: tensor, access: write, like: q}
params: {by_position: true, maskless: true}
let:
  queries: q.height
  heads: q.width
  causal: 1
  unseen: 0.0
  horizon: position + 1
  seen_keys: position + queries
  most_keys: keys
  late_gain: gain
require:
  - {check: k.shape == v.shape, message: k and v must have the same shape}
  - {check: q.channels == k.channels && q.channels > 0, message: "q and k must agree in their last axis, which cannot be empty"}
  - {check: group * key_heads == heads, message: the heads of k must divide those of q}
  - {check: position >= 0, message: position cannot be negative}
  - {check: position + queries <= keys, message: the tokens at this position must fit in the cache}
# Neither a `when` nor a scratch size reads the position. Only grids and uniforms do, and an empty grid is no dispatch.
variants:
  - &phases
    name: decode_cpu
    classes: [cpu]
    when:
      - queries <= 4 && q.channels > least && q.channels <= most && q.channels % 8 == 0
      - k.strides[-1] == 1 && v.strides[-1] == 1 && min(k.row_alignment, v.row_alignment) >= 16
    params: {least: 0, most: 256, tile_m: 1, bundle: 8, tile_n: 512, ahead: 2048}
    let:
      jobs: &jobs sets * queries * ceil_div(group, bundle)
      most_parts: ceil_div(keys, tile_n)
      parts: ceil_div(seen_keys, tile_n)
      part_keys: tile_n
    scratch:
      partials: {type: buffer, of: float4, length: "max(1, sets * rows * most_parts * (v.slices + 1))"}
    steps:
      - {name: attend, grid: {job: jobs, part: parts}, workgroup: [1, 1], template: kernels/attention/decode/cpu.cl}
      - &merge
        name: merge
        params: {merging: true}
        grid: {s: v.slices, row: "parts == 1 ? 0 : rows", set: sets}
        workgroup: [16, 2]  # The grid may be empty at prepare, which would choose groups of one.
        template: kernels/attention/merge.cl

  # Up to `short` keys, a work-group for each head of q is sooner done than a second dispatch. A compute unit holds `resident`
  # of those that split the keys, or one fewer where a larger group takes more registers.
  - &teams
    <<: *phases
    name: decode_64
    classes: [nvidia]
    params: &teams_params {least: 0, most: 64, tile_m: 1, bundle: 8, lanes: 8, threads: 128, head_threads: 256, short: 384, resident: 3, fan: 4}
    let:
      jobs: *jobs
      most_parts: "max(1, min(64, (group > 4 ? resident - 1 : resident) * device.compute_units / max(jobs, 1)))"
      part_keys: "seen_keys <= short ? short : round_up(ceil_div(seen_keys, most_parts), 4 * threads / lanes)"
      parts: ceil_div(seen_keys, part_keys)
    steps:
      - name: heads
        params: {bundle: 1, whole: true}
        grid: {worker: "seen_keys <= short ? queries * heads * head_threads : 0"}
        guard: false
        workgroup: [head_threads]
        template: kernels/attention/decode/teams.cl
      - name: attend
        grid: {worker: jobs * threads, part: "seen_keys <= short ? 0 : parts"}
        guard: false
        workgroup: [threads, 1]
        template: kernels/attention/decode/teams.cl
      - name: merge
        params: {merging: true, teams: 16, share: 4}
        grid: {worker: "ceil_div(v.slices, 8) * 128", row: "parts == 1 ? 0 : rows", set: sets}
        guard: false
        workgroup: [128, 1, 1]
        template: kernels/attention/decode/merge.cl
  - <<: *teams
    name: decode_128
    params: {<<: *teams_params, least: 64, most: 128, lanes: 16, short: 256}
  - <<: *teams
    name: decode_256
    params: {<<: *teams_params, least: 128, most: 256, lanes: 32, short: 128}

  - <<: *phases
    name: decode
    classes: [all]
    params: {least: 0, most: 256, tile_m: 1, bundle: 8, tile_n: 256, threads: 128}
    steps:
      - {name: attend, grid: {worker: jobs * threads, part: parts}, guard: false, workgroup: [threads, 1], template: kernels/attention/decode/phases.cl}
      - *merge

  - std/attending
