# Reductions. They share their kernels with the normalisations: an op names a `fold` of
# templates/kernels/reduce/folds.lua, and sets `reduced`, whose bit i marks the i-th axis from the last.
kiln: 1
op: fold
abstract: true
axes: bdhwc
params: {lanes: 4, group: 256, width: 8, batch: 4}
let:
  # Where the reduced axes are adjacent, the tensor is [outer, n, inner].
  n: "product(p, src.rank, bit(reduced, p) ? src.shape[-1 - p] : 1)"
  inner: "product(p, src.rank, reduced & ((2 << p) - 1) ? 1 : src.shape[-1 - p])"
  outer: "product(p, src.rank, reduced && !(reduced >> p) ? src.shape[-1 - p] : 1)"
  flat: src.count > 0 && outer * n * inner == src.count
  # How templates/kernels/reduce/lines/share.cl shares that out.
  rows: inner == 1
  aligned: "(rows ? n : inner) % lanes == 0 && src.alignment >= 16 && (rows && reads == 1 || dst.alignment >= 16) && vectors_aligned"
  vectors_aligned: 1 # Any that an op reads beside src.
  steps: "ceil_div(n, rows ? lanes : 1)"
  across: next_pow2(min(width, ceil_div(inner, lanes)))
  team: min(group / across, next_pow2(ceil_div(steps, batch)))
  blocks: ceil_div(inner, across * lanes)
  parts: 1
  chunk: ceil_div(steps, parts)
  items: outer * blocks * across * team
  reads: 1
  units: max(device.compute_units, 8) # A driver that does not tell counts as 1.
  # The forms in templates/kernels/reduce/rows/ move aligned vectors of 16 bytes.
  vector: 16 / src.element_size
  in_rows: flat && inner == 1 && src.count >= 4 && src.alignment >= 16 && (reads == 1 || dst.alignment >= 16)
  whole_vectors: n % vector == 0 && vectors_aligned
  # With few rows, more work-items share each one. Four keep the accesses of a short one together.
  row_team: "min(group, next_pow2(max(ceil_div(n, outer < 32 * units ? 8 : 4 * batch), min(n / vector, 4))))"
grid: {item: "ceil_div(breadth, 4) * lines"}
# Each op lists those of the next forms that are worth their size to it.
---
kiln: 1
op: fold_split
abstract: true
variants:
  - &split
    name: split
    replaces: held_together
    classes: [gpu]
    precisions: [f32, mixed]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, flat, steps >= 4 * batch * team]
    cost: ${require("kernels.reduce.cost").split}
    params: {width: 32, waves: 8}
    largest_literal: "src.count <= 1 << 22 ? 1 : -1"
    let:
      team: group / across
      parts: max(1, min(ceil_div(waves * units, outer * blocks), ceil_div(steps, 2 * batch * team)))
      items: outer * blocks * group
    scratch:
      partials: {type: buffer, of: int, length: outer * blocks * across * parts * lanes * 3}
    steps:
      - name: gather
        template: kernels/reduce/split_gather.cl
        grid: {item: items * parts}
        guard: false
        workgroup: [group]
      - name: finish
        template: kernels/reduce/split_finish.cl
        grid: {item: items * finishing_parts}
        guard: false
        workgroup: [group]
    tune: {width: [8, 32], batch: [4, 8], waves: [4, 8, 16]}
  - <<: *split
    name: split_wide
    replaces: []
    classes: [nvidia, amd, intel, apple, generic]
    precisions: [mixed]
    when: [src.contiguous, dst.contiguous, flat, steps >= 4 * batch * team, vector == 8, aligned]
    params: {lanes: 8, width: 32, waves: 8}
---
kiln: 1
op: fold_team
abstract: true
variants:
  - &team
    name: team
    replaces: held_together
    classes: [gpu]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, flat]
    cost: ${require("kernels.reduce.cost").team}
    params: {fill: 2048}
    let:
      # Members cost merges, so a reduction over columns takes no more than fill the device.
      filling: "rows || reads > 1 ? group : next_pow2(ceil_div(fill * units, outer * blocks * across))"
      team: min(group / across, next_pow2(ceil_div(steps, batch)), filling)
    template: kernels/reduce/team.cl
    grid: {item: items}
    guard: false
    workgroup: [group]
    tune: {group: [64, 128, 256], batch: [2, 4, 8]}
  - <<: *team
    name: team_wide
    replaces: []
    classes: [nvidia, amd, intel, apple, generic]
    precisions: [mixed]
    when: [src.contiguous, dst.contiguous, flat, vector == 8, aligned]
    params: {lanes: 8, fill: 2048}
---
kiln: 1
op: fold_rows
abstract: true
variants:
  - &streamed
    name: warp
    classes: [nvidia]
    needs: [ptx]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, in_rows, n % vector == 0 || n >= 2 * vector]
    cost: ${require("kernels.reduce.cost").streamed}
    params: {batch: 8}
    let: {team: row_team}
    template: kernels/reduce/rows/streamed.cl
    grid: {item: outer * team}
    guard: false
    workgroup: [group]
    tune: {group: [64, 128, 256], batch: [2, 4, 8, 16]}
  - {<<: *streamed, name: subgroups, classes: [generic, amd, intel, apple], needs: [subgroups]}
  - {<<: *streamed, name: streamed, classes: [nvidia, generic, amd, intel, apple], needs: []}
  - &staged
    name: staged_warp
    classes: [nvidia]
    precisions: [mixed]
    needs: [ptx]
    storages: [dense]
    when: [src.contiguous, dst.contiguous, in_rows, n <= batch * group]
    cost: ${require("kernels.reduce.cost").staged}
    params: {group: 128, batch: 8}
    let: &staging
      vector: 4
      team: next_pow2(ceil_div(n, 4 * batch))
      turns: 4 * batch * team / max(n, 1)
      group_rows: max(turns * group / team, 1)
    template: kernels/reduce/rows/staged.cl
    grid: {item: "ceil_div(outer, group_rows) * group"}
    guard: false
    workgroup: [group]
  # Over two classes, the loops cost more than their work unless their length is a literal.
  - <<: *staged
    name: staged_pairs
    precisions: [f32, mixed]
    needs: []
    when: [reads > 1, src.contiguous, dst.contiguous, in_rows, src.count == 2 * outer]
    cost: ${require("kernels.reduce.cost").staged} * 0.8
    let: {<<: *staging, n: 2}
  - {<<: *staged, name: staged, classes: [gpu], precisions: [f32, mixed, f16], needs: []}
---
kiln: 1
op: fold_warp
abstract: true
variants: [] # Retired, as is the next. Specs that take them in still load.
---
kiln: 1
op: fold_subgroups
abstract: true
variants: []
---
kiln: 1
op: reduction
abstract: true
extends: fold
args:
  src: {type: tensor, of: [FLT, int, long]}
let:
  breadth: dst.channels
  lines: dst.batch * dst.depth * dst.height * dst.width
  finishing_parts: 1
template: kernels/reduce/any_reduce.cl
variants: [fold_cpu_short, fold_cpu, fold_rows, fold_split, fold_team]
---
kiln: 1
op: reduction_over_axes
abstract: true
extends: reduction
args:
  axes: {type: ints, default: [], doc: The axes to reduce. Negative ones count from the last; none means all.}
  keep_dims: {type: bool, default: false, doc: Leave each reduced axis in place with size 1.}
  dst:
    type: tensor
    access: write
    of: src
    rank: "keep_dims ? src.rank : axes.length ? src.rank - axes.length : 0"
    shape: >-
      keep_dims ? (bit(reduced, src.rank - 1 - i) ? 1 : src.shape[i]) :
      product(p, src.rank, !bit(reduced, p) &&
      sum(q, src.rank, q > p && !bit(reduced, q)) == i ? src.shape[-1 - p] : 1)
let:
  reduced: "axes.length ? sum(j, axes.length, 1 << ((src.rank - 1 - axes[j]) % src.rank)) : (1 << src.rank) - 1"
require:
  - check: all(j, axes.length, axes[j] >= -src.rank && axes[j] < src.rank)
    message: each of axes must be an axis of src
  - check: all(j, axes.length, all(k, j, (axes[j] - axes[k]) % src.rank != 0))
    message: an axis is listed twice
---
kiln: 1
op: sum
doc: The sum over some axes. Halves are summed as floats, and integers wrap.
extends: reduction_over_axes
params: {fold: sum}
variants: [fold_cpu_short, fold_cpu, fold_rows, fold_split, fold_team]
---
kiln: 1
op: mean
doc: The mean over some axes. That of integers is rounded toward zero. That of no floats is NaN.
extends: sum
params: {fold: mean}
---
kiln: 1
op: product
doc: The product over some axes.
extends: reduction_over_axes
params: {fold: product}
variants: [fold_cpu_short, fold_cpu, fold_team]
---
kiln: 1
op: reduce_max
doc: The largest element over some axes, or NaN if there is one. Over no elements, the type's lowest value.
extends: reduction_over_axes
args:
  src: {type: tensor, of: [FLT, char, uchar, int, long]}
params: {fold: max}
---
kiln: 1
op: reduce_min
doc: The smallest element over some axes, or NaN if there is one. Over no elements, the type's highest value.
extends: reduce_max
params: {fold: min}
---
kiln: 1
op: argmax
doc: The position of the largest element along an axis, or of a NaN if there is one.
extends: reduction
args:
  axis: {type: int, default: -1, doc: Negative counts from the last.}
  keep_dims: {type: bool, default: false, doc: Leave the axis in place with size 1.}
  last_index: {type: bool, default: false, doc: Of equal elements take the last instead of the first.}
  dst:
    type: tensor
    access: write
    of: [int, long]
    rank: src.rank - !keep_dims
    shape: "i < src.rank - 1 - last ? src.shape[i] : !keep_dims ? src.shape[i + 1] : i == src.rank - 1 - last ? 1 : src.shape[i]"
params: {fold: argmax}
let:
  last: "axis < 0 ? -1 - axis : src.rank - 1 - axis"
  reduced: 1 << last
  n: src.shape[axis]
  inner: product(p, last, src.shape[-1 - p])
  outer: product(p, src.rank - 1 - last, src.shape[p])
  flat: src.count > 0
require:
  - check: axis >= -src.rank && axis < src.rank
    message: axis must be an axis of src
  - check: src.shape[axis] > 0
    message: an empty axis has no extreme
---
kiln: 1
op: argmin
doc: The position of the smallest element along an axis, or of a NaN if there is one.
extends: argmax
params: {fold: argmin}
---
kiln: 1
op: global_average_pool
doc: The mean of each channel of [N, ..., C], over the axes between. They are kept, with size 1.
extends: reduction
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, of: src, rank: src.rank, shape: "i == 0 || i == src.rank - 1 ? src.shape[i] : 1"}
params: {fold: mean}
let:
  reduced: (1 << (src.rank - 1)) - 2
  n: product(p, src.rank - 2, src.shape[p + 1])
  inner: src.channels
  outer: src.shape[0]
  flat: src.count > 0
require:
  - src.rank >= 2
---
kiln: 1
op: global_max_pool
doc: The largest element of each channel of [N, ..., C], over the axes between. They are kept, with size 1.
extends: global_average_pool
params: {fold: max}
---
kiln: 1
op: cumsum
doc: Running sums along an axis. Halves are summed as floats, and integers wrap.
axes: bdhwc
args:
  src: {type: tensor, of: [FLT, int, long]}
  axis: {type: int, default: -1, doc: Negative counts from the last.}
  exclusive: {type: bool, default: false, doc: Leave each element out of its own sum.}
  reverse: {type: bool, default: false, doc: Sum from the end of the axis.}
  dst: {type: tensor, access: write, like: src}
let:
  walked: "axis < 0 ? -1 - axis : src.rank - 1 - axis"
  n: src.shape[axis]
require:
  - check: axis >= -src.rank && axis < src.rank
    message: axis must be an axis of src
template: kernels/reduce/cumsum.cl
grid:
  s: "walked == 0 ? 1 : src.slices"
  x: "walked == 1 ? 1 : src.width"
  y: "walked == 2 ? 1 : src.height"
  z: "walked == 3 ? 1 : src.depth"
  b: "walked == 4 ? 1 : src.batch"
variants:
  - name: scan
    classes: [gpu]
    storages: [dense]
    when: [src.contiguous, walked == 0, n >= 128]
    params: {group: 128, batch: 4}
    template: kernels/reduce/scan.cl
    grid: {item: src.count / n * group}
    guard: false
    workgroup: [group]
    tune: {group: [64, 128, 256], batch: [2, 4, 8]}
