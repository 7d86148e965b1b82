# Softmax and the norms: a fold over each line, as in reduce.yaml, that is then applied to the line.
# The forms that are `held` keep their elements in registers, and so read memory once.
kiln: 1
op: held_rows
abstract: true
variants:
  - &held
    name: held_warp
    classes: [nvidia]
    needs: [ptx]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, in_rows, whole_vectors, n <= 4 * batch * group]
    cost: ${require("kernels.reduce.cost").held}
    retired_params: held
    let: {team: row_team}
    template: kernels/reduce/rows/held.cl
    grid: {item: outer * team}
    guard: false
    workgroup: [group]
    tune: {group: [64, 128, 256], batch: [2, 4, 8]}
  - {<<: *held, name: held_subgroups, classes: [generic, amd, intel, apple], needs: [subgroups]}
  - {<<: *held, name: held, classes: [gpu], needs: []}
  # Few rows are in flight, so the cache still holds each when it is read again.
  - <<: *held
    name: long_rows
    when: [src.contiguous, dst.contiguous, in_rows, n >= 4 * batch * group]
    cost: ${require("kernels.reduce.cost").streamed} * 0.9
    params: {batch: 4, group: 1024}
    template: kernels/reduce/rows/streamed.cl
    tune: {group: [512, 1024], batch: [4, 8]}
---
kiln: 1
op: held_long_lines
abstract: true
variants: [] # Retired, as is the next. Specs that take them in still load.
---
kiln: 1
op: held_by_subgroups
abstract: true
variants: []
---
kiln: 1
op: normalization
abstract: true
extends: fold
args:
  src: {type: tensor}
let:
  breadth: "bit(reduced, 0) ? 1 : src.channels"
  lines: "src.count ? src.count / n / breadth : 0"
  finishing_parts: parts
  flat: src.count > 0
  reads: 2
template: kernels/reduce/any_normalize.cl
---
kiln: 1
op: softmax
doc: exp(x) / sum(exp(x)) along an axis, without overflow.
extends: normalization
args:
  axis: {type: int, default: -1, doc: Negative counts from the last.}
  dst: {type: tensor, access: write, like: src}
params: {fold: softmax}
variants: [fold_cpu_held, fold_cpu_short, fold_cpu, held_rows, fold_rows, fold_split, fold_team]
let:
  last: "axis < 0 ? -1 - axis : src.rank - 1 - axis"
  reduced: 1 << last
  n: src.shape[axis]
  inner: product(p, last, src.shape[-1 - p])
  outer: product(p, src.rank - 1 - last, src.shape[p])
require:
  - check: axis >= -src.rank && axis < src.rank
    message: axis must be an axis of src
---
kiln: 1
op: log_softmax
doc: x - log(sum(exp(x))) along an axis, without overflow.
extends: softmax
params: {fold: log_softmax}
variants: [fold_cpu_held, fold_cpu_short, fold_cpu, held_rows, fold_rows, fold_split, fold_team]
---
kiln: 1
op: rms_norm
doc: x / sqrt(mean(x * x) + epsilon) * scale, with the mean over the axes from `axis` to the last.
extends: normalization
args:
  scale: {type: tensor, optional: true, doc: Has the shape of the normalised axes.}
  axis: {type: int, default: -1, doc: The first axis to normalise. Negative counts from the last.}
  epsilon: {type: float, default: 1.0e-5}
  dst: {type: tensor, access: write, like: src}
params: {fold: rms, affine: line}
variants: [fold_cpu_held, fold_cpu_short, fold_cpu, held_rows, fold_rows, fold_split, fold_team]
let:
  normalized: "axis < 0 ? -axis : src.rank - axis"
  reduced: (1 << normalized) - 1
  n: product(p, normalized, src.shape[-1 - p])
  inner: 1
  outer: product(p, src.rank - normalized, src.shape[p])
  flat: src.count > 0 && (!scale.present || scale.contiguous)
  vectors_aligned: "!scale.present || scale.alignment >= 16"
require:
  - check: axis >= -src.rank && axis < src.rank
    message: axis must be an axis of src
  - check: "!scale.present || all(p, 5, scale.shape[-1 - p] == (p < normalized ? src.shape[-1 - p] : 1))"
    message: scale must have the shape of the normalised axes
---
kiln: 1
op: layer_norm
doc: (x - mean) / sqrt(variance + epsilon) * scale + bias, over the axes from `axis` to the last.
extends: rms_norm
args:
  bias: {type: tensor, optional: true, doc: Has the shape of the normalised axes.}
params: {fold: standardize, biased: true}
variants: [fold_cpu_held, fold_cpu_short, fold_cpu, held_rows, fold_rows, fold_split, fold_team]
let:
  flat: src.count > 0 && (!scale.present || scale.contiguous) && (!bias.present || bias.contiguous)
  vectors_aligned: (!scale.present || scale.alignment >= 16) && (!bias.present || bias.alignment >= 16)
require:
  - check: "!bias.present || all(p, 5, bias.shape[-1 - p] == (p < normalized ? src.shape[-1 - p] : 1))"
    message: bias must have the shape of the normalised axes
---
kiln: 1
op: instance_norm
doc: (x - mean) / sqrt(variance + epsilon) * scale + bias, for each channel of each item of [N, ..., C].
extends: normalization
args:
  scale: {type: tensor, optional: true, doc: One for each channel.}
  bias: {type: tensor, optional: true, doc: One for each channel.}
  epsilon: {type: float, default: 1.0e-5}
  dst: {type: tensor, access: write, like: src}
params: {fold: standardize, affine: channel, biased: true}
variants: [fold_cpu, fold_split, fold_team]
let:
  reduced: (1 << (src.rank - 1)) - 2
  n: product(p, src.rank - 2, src.shape[p + 1])
  inner: src.channels
  outer: src.shape[0]
  rows: 0
  flat: src.count > 0 && (!scale.present || scale.contiguous) && (!bias.present || bias.contiguous)
  vectors_aligned: (!scale.present || scale.alignment >= 16) && (!bias.present || bias.alignment >= 16)
require:
  - src.rank >= 2
  - check: "!scale.present || (scale.channels == src.channels && scale.count == src.channels)"
    message: scale must have one element for each channel
  - check: "!bias.present || (bias.channels == src.channels && bias.count == src.channels)"
    message: bias must have one element for each channel
---
kiln: 1
op: group_norm
doc: (x - mean) / sqrt(variance + epsilon) * scale + bias, for each group of channels of each item of [N, ..., C].
axes: bdhwc
args:
  src: {type: tensor, doc: "[N, W, C], [N, H, W, C] or [N, D, H, W, C]."}
  scale: {type: tensor, optional: true, doc: One for each channel.}
  bias: {type: tensor, optional: true, doc: One for each channel.}
  groups: {type: int, doc: Each is a run of C / groups channels.}
  epsilon: {type: float, default: 1.0e-5}
  dst: {type: tensor, access: write, like: src}
params: {fold: standardize, group: 128}
let:
  pictures: src.shape[0]
  group_size: src.channels / groups
  n: product(p, src.rank - 2, src.shape[p + 1]) * group_size
  whole: 1
  paired: 1
  row_width: src.width
  row_slices: src.slices
  padded: src.slices * 4
  # Each row of pixels is cut into pieces, which are longer where there are many.
  chunk: min(max(src.count >> 19, 8), 64)
  pieces: ceil_div(src.width, chunk)
  parts: product(p, src.rank - 3, src.shape[p + 1]) * pieces
  team: min(group, next_pow2(ceil_div(parts * group_size, 4)))
require:
  - {check: src.rank >= 3, message: src needs an axis between the first and the channels}
  - {check: groups >= 1 && src.channels % groups == 0, message: groups must divide the channels}
  - check: "!scale.present || (scale.channels == src.channels && scale.count == src.channels)"
    message: scale must have one element for each channel
  - check: "!bias.present || (bias.channels == src.channels && bias.count == src.channels)"
    message: bias must have one element for each channel
scratch:
  partials: {type: buffer, of: float, length: 2 * pictures * parts * padded}
  lines: {type: buffer, of: float, length: 3 * pictures * padded}
steps:
  - name: measure
    params: {reads_only: true}
    template: kernels/reduce/groups/measure.cl
    grid: {i: row_slices * pieces, y: src.height, z: src.depth, b: src.batch}
  - name: merge
    template: kernels/reduce/groups/merge.cl
    grid: {item: "src.count ? pictures * groups * team : 0"}
    guard: false
    workgroup: [group]
  - name: apply
    template: kernels/reduce/groups/apply.cl
    grid: {i: row_slices * row_width, up: src.height, back: src.depth, last: src.batch}
variants: [std/wide_halves]
---
kiln: 1
op: batch_norm
doc: (x - mean) / sqrt(variance + epsilon) * scale + bias, with given statistics for each channel.
axes: bdhwc
args:
  scale: {type: tensor, broadcast: true}
  bias: {type: tensor, broadcast: true}
  mean: {type: tensor, broadcast: true}
  variance: {type: tensor, broadcast: true}
  epsilon: {type: float, default: 1.0e-5}
elementwise: |
  const float4 factor = convert_float4(args.scale) * rsqrt(convert_float4(args.variance) + args.epsilon);
  in_out_value = TO_FLT4((convert_float4(in_out_value) - convert_float4(args.mean)) * factor + convert_float4(args.bias));
