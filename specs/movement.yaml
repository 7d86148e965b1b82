# Ops that move elements and compute nothing. Each says where an element comes from, and
# kernels/move/move.cl does the rest.
kiln: 1
op: move
abstract: true
axes: bdhwc
args:
  src: {type: tensor, of: [FLT, bool, char, uchar, short, ushort, int, uint, long, ulong]}
let:
  row_width: dst.width
  row_channels: dst.channels
  row_slices: ceil_div(row_channels, 4)
  paired: 1
grid: {i: row_slices * row_width, y: dst.height, z: dst.depth, b: dst.batch}
---
kiln: 1
op: wide_halves
abstract: true
variants:
  # For the ops that take kernels/move/slices.cl. Their `paired` says that whole slices keep their pairs.
  - name: wide
    classes: [nvidia, amd, intel, apple, generic]
    precisions: [mixed, f16]
    storages: [dense]
    params: {wide: true}
    when:
      - whole && paired
      - src.aligned && dst.aligned && dst.channels % 8 == 0
      - src.row_alignment >= 16 && dst.row_alignment >= 16
    let: {row_slices: dst.channels / 8}
---
kiln: 1
op: slice
extends: move
doc: Takes `start:end:step` of each axis, as Python does. Axes past the lists are taken whole.
args:
  starts: {type: ints, doc: 'One for each axis, from the first. Negative counts from the end.'}
  ends: {type: ints, doc: 'Where each axis stops, exclusive. Bounds outside the axis are clamped.'}
  steps: {type: ints, default: [], doc: Negative goes backward. Empty means 1 for every axis.}
  dst:
    type: tensor
    access: write
    like: src
    shape: >-
      i >= starts.length ? src.shape[i] : max(0, ceil_div(
      ${require("kernels.move.axes").slice_bound("ends", "i")} -
      ${require("kernels.move.axes").slice_bound("starts", "i")}, steps.length ? steps[i] : 1))
let:
  whole: >-
    starts.length < max(src.rank, 1) || (!steps.length || steps[-1] == 1) &&
    ${require("kernels.move.axes").slice_bound("starts", "-1")} % 4 == 0
  paired: starts.length < max(src.rank, 1) || ${require("kernels.move.axes").slice_bound("starts", "-1")} % 8 == 0
variants: [wide_halves]
require:
  - {check: starts.length <= src.rank, message: there are more starts than axes}
  - check: ends.length == starts.length && (steps.length == starts.length || steps.length == 0)
    message: starts, ends and steps must be of one length
  - {check: 'all(i, steps.length, steps[i] != 0)', message: a step cannot be 0}
views:
  dst:
    in: src
    offset: sum(j, starts.length, ${require("kernels.move.axes").slice_bound("starts", "j")} * src.strides[j])
    strides: 'src.strides[i] * (steps.length && i + src.rank < steps.length ? steps[i + src.rank] : 1)'
body: |
  % local axes = include("kernels/move/place.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
  % for axis, name in pairs(axes.names) do
  %   local start = axes.of_src(axis, "@ < starts.length ? " .. axes.slice_bound("starts", "@") .. " : 0", 0)
  %   local step = axes.of_src(axis, "@ < steps.length ? steps[@] : 1", 1)
    from->${name} = ${uniform(start)} + to.${name} * ${uniform(step)};
  % end
    return 1;
  }
  % end)
  % include("kernels/move/move.cl")
---
kiln: 1
op: pad
extends: move
doc: Adds elements at the ends of each axis.
params: {fills: true}
args:
  pads:
    type: ints
    doc: How many go before each axis, then how many after each. A negative number crops first.
  mode:
    type: int
    default: 0
    doc: 0 fills with `value`, 1 reflects about the edge, 2 repeats the edge, 3 wraps around.
  value: {type: float, default: 0.0, doc: 'For an integer tensor it is truncated and saturated, and is exact only up to 2^24.'}
  dst: {type: tensor, access: write, like: src, shape: 'src.shape[i] + pads[i] + pads[i + src.rank]'}
let:
  whole: src.rank == 0 || pads[src.rank - 1] == 0 && pads[-1] == 0
variants: [wide_halves]
require:
  - {check: pads.length == 2 * src.rank, message: pads needs two numbers for each axis}
  - {check: mode >= 0 && mode <= 3, message: 'mode must be 0, 1, 2 or 3'}
  - check: all(i, src.rank, src.shape[i] + min(pads[i], 0) + min(pads[i + src.rank], 0) >= 0)
    message: pads crop more than an axis has
  - check: >-
      mode == 0 || dst.count == 0 ||
      all(i, src.rank, src.shape[i] + min(pads[i], 0) + min(pads[i + src.rank], 0) > 0)
    message: only mode 0 can pad an empty axis
prelude: |
  /* Where position p of an axis comes from, if its elements are first to first + n - 1. */
  int padded_from(int p, int first, int n, int mode)
  {
    const bool inside = (uint)p < (uint)n;
    if (inside || mode == 0) return inside ? first + p : -1;
    if (mode == 2 || n == 1) return first + clamp(p, 0, n - 1);
    if (mode == 3) return first + (p < 0 ? n - 1 - (-1 - p) % n : p % n);
    const uint period = 2u * (n - 1), phase = abs(p) % period;
    return first + min(phase, period - phase);
  }
body: |
  % local axes = include("kernels/move/place.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
  % for axis, name in pairs(axes.names) do
  %   local added = axes.of_src(axis, "max(pads[@], 0)", 0)
  %   local first = axes.of_src(axis, "max(-pads[@], 0)", 0)
  %   local kept = axes.of_src(axis, "src.shape[@] + min(pads[@], 0) + min(pads[@ + src.rank], 0)", 1)
    from->${name} = padded_from(to.${name} - ${uniform(added)}, ${uniform(first)}, ${uniform(kept)}, args.mode);
  % end
    return (from->b | from->z | from->y | from->x | from->c) >= 0;
  }
  % end)
  % include("kernels/move/move.cl")
---
kiln: 1
op: transpose
extends: move
doc: Reorders the axes.
args:
  perm: {type: ints, doc: 'For each axis of dst, the axis of src that it is. NCHW to NHWC is 0, 2, 3, 1.'}
  dst: {type: tensor, access: write, like: src, shape: 'src.shape[perm[i]]'}
let:
  whole: src.rank == 0 || perm[-1] == -1 || perm[-1] == src.rank - 1
require:
  - check: >-
      perm.length == src.rank &&
      all(i, src.rank, any(j, src.rank, perm[j] == i || perm[j] == i - src.rank))
    message: perm must name each axis of src once
views:
  dst: {in: src, strides: 'src.strides[perm[i]]'}
  src: {in: dst, strides: 'sum(j, src.rank, perm[j] == i || perm[j] == i + src.rank ? dst.strides[j] : 0)'}
body: |
  % local axes = include("kernels/move/place.cl")
  % include("kernels/move/along.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
  % for axis, name in pairs(axes.names) do
  %   -- The axis of dst that this one of src becomes.
  %   local becomes = ("sum(j, src.rank, perm[j] == @ || perm[j] == %d ? j - src.rank : 0)"):format(axis)
    from->${name} = position_along(to, ${uniform(axes.of_src(axis, becomes, 0))}, -1);
  % end
    return 1;
  }
  % end)
  % include("kernels/move/move.cl")
variants:
  - wide_halves
  # After the axes that stay, two runs of axes trade places.
  - name: tiled
    storages: [dense]
    params: {tile: 4096, items: 256}
    let:
      kept: sum(i, src.rank, perm[i] == i)
      rows: 'product(i, perm[kept], i < kept ? 1 : src.shape[i])'
      columns: 'product(i, src.rank, i < perm[kept] ? 1 : src.shape[i])'
      tile_columns: min(columns, tile / min(rows, 64) / 32 * 32)
      tile_rows: 'rows <= 64 ? rows : min(rows, tile / tile_columns / 32 * 32)'
    when:
      - src.contiguous && dst.contiguous && !whole
      - 'all(i, src.rank, perm[i] == (i < kept ? i : kept + (i + perm[kept] - 2 * kept) % (src.rank - kept)))'
      - rows * columns >= tile / 4
    grid:
      i: items * ceil_div(rows, tile_rows) * ceil_div(columns, tile_columns)
      matrix: product(i, kept, src.shape[i])
    guard: false
    workgroup: [items]
    template: kernels/move/transpose_tiled.cl
  - name: cpu
    classes: [cpu]
    storages: [dense]
    when: [dst.contiguous, dst.count >= 1024]
    params: {room: 28672}
    let:
      workers: min(ceil_div(dst.count, 16384), 8 * device.compute_units)
      streams: dst.count * dst.element_size >= 1 << 24
    grid: {worker: workers}
    workgroup: [1]
    template: kernels/move/cpu_transpose.cl
---
kiln: 1
op: reshape
extends: move
doc: Gives the same elements, in the same row-major order, another shape.
view: true
args:
  shape: {type: ints, doc: 'One size may be -1, for whatever is left.'}
  dst:
    type: tensor
    access: write
    of: src
    rank: shape.length
    shape: 'shape[i] < 0 ? src.count / given : shape[i]'
let:
  given: product(j, shape.length, abs(shape[j]))
  whole: src.channels == dst.channels || src.channels % 4 == 0 && dst.channels % 4 == 0
require:
  - {check: shape.length <= 5, message: a tensor has at most 5 axes}
  - check: all(i, shape.length, shape[i] >= -1) && sum(i, shape.length, shape[i] < 0) <= 1
    message: only one size may be negative, and it must be -1
  - check: 'any(i, shape.length, shape[i] < 0) ? given > 0 && src.count % given == 0 : given == src.count'
    message: the shape must hold as many elements as src
views:
  dst:
    in: src
    when: ${require("kernels.move.axes").regroups("dst", "src")}
    strides: ${require("kernels.move.axes").regrouped_stride("dst", "src")}
  src:
    in: dst
    when: ${require("kernels.move.axes").regroups("src", "dst")}
    strides: ${require("kernels.move.axes").regrouped_stride("src", "dst")}
body: |
  % include("kernels/move/place.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
    const int pixel = ((to.b * args.dst.Depth() + to.z) * args.dst.Height() + to.y) * args.dst.Width() + to.x;
    uint n = pixel * args.dst.Channels() + to.c;
    from->c = n % args.src.Channels();
    from->x = (n /= args.src.Channels()) % args.src.Width();
    from->y = (n /= args.src.Width()) % args.src.Height();
    from->z = (n /= args.src.Height()) % args.src.Depth();
    from->b = n / args.src.Depth();
    return 1;
  }
  % end)
  % include("kernels/move/move.cl")
---
kiln: 1
op: repeat
extends: move
abstract: true
let:
  whole: src.channels == dst.channels || src.channels % 4 == 0
body: |
  % include("kernels/move/place.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
    from->b = (uint)to.b % args.src.Batch();
    from->z = (uint)to.z % args.src.Depth();
    from->y = (uint)to.y % args.src.Height();
    from->x = (uint)to.x % args.src.Width();
    from->c = (uint)to.c % args.src.Channels();
    return 1;
  }
  % end)
  % include("kernels/move/move.cl")
---
kiln: 1
op: tile
extends: repeat
doc: Lays copies of a tensor side by side.
args:
  repeats: {type: ints, doc: 'The number of copies along each axis, aligned with the last.'}
  dst:
    type: tensor
    access: write
    of: src
    rank: rank
    shape: 'src.shape[i - rank] * (rank - i > repeats.length ? 1 : repeats[i - rank])'
let:
  rank: max(src.rank, repeats.length)
require:
  - {check: repeats.length <= 5, message: a tensor has at most 5 axes}
  - {check: 'all(i, repeats.length, repeats[i] >= 0)', message: repeats cannot be negative}
---
kiln: 1
op: expand
extends: repeat
doc: Broadcasts a tensor together with a shape.
args:
  shape: {type: ints, doc: Aligned with the last axis. A size of 1 keeps the size of src.}
  dst:
    type: tensor
    access: write
    of: src
    rank: rank
    shape: 'rank - i > shape.length || shape[i - rank] == 1 ? src.shape[i - rank] : shape[i - rank]'
let:
  rank: max(src.rank, shape.length)
require:
  - {check: shape.length <= 5, message: a tensor has at most 5 axes}
  - {check: 'all(i, shape.length, shape[i] >= 0)', message: a size cannot be negative}
  - check: >-
      all(i, shape.length,
      shape[-1 - i] == 1 || src.shape[-1 - i] == 1 || src.shape[-1 - i] == shape[-1 - i])
    message: src does not broadcast with the shape
views:
  dst: {in: src, strides: 'src.broadcast_strides[i]'}
---
kiln: 1
op: range
doc: Counts from `start` by `step`. In a pipeline, it makes positions for a size that varies.
args:
  start: {type: int, default: 0}
  step: {type: int, default: 1}
  count: {type: int, doc: The length of dst.}
  dst: {type: tensor, access: write, of: [int, long], storage: dense, shape: [count]}
require:
  - {check: count >= 0, message: count cannot be negative}
  - {check: 'abs(start + max(count - 1, 0) * step) < 1 << 31', message: the last element must fit an int}
grid: {i: count}
largest_literal: 1
body: |
  const int position = as_int((uint)args.start + (uint)i * (uint)args.step);
  args.dst.WritePerChannel((${args.dst.compute})position, 0, 0, i, 0);
---
kiln: 1
op: blocks
extends: move
abstract: true
args:
  block: {type: int, default: 2, doc: The side of a block.}
  crd:
    type: bool
    default: false
    doc: Channels go by channel, row and column, as in pixel shuffle; else by row, column and channel.
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
  - block > 0
---
kiln: 1
op: depth_to_space
extends: blocks
doc: Spreads the channels of each pixel over a square block of pixels.
args:
  dst:
    type: tensor
    access: write
    like: src
    height: src.height * block
    width: src.width * block
    channels: src.channels / (block * block)
let:
  whole: '!crd && dst.channels % 4 == 0'
require:
  - {check: src.channels % (block * block) == 0, message: the channels must fill whole blocks}
body: |
  % include("kernels/move/place.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
    const int n = args.block, cell = to.y % n * n + to.x % n;
    const int c = args.crd ? to.c * n * n + cell : cell * args.dst.Channels() + to.c;
    *from = (move_place){to.b, to.z, to.y / n, to.x / n, c};
    return 1;
  }
  % end)
  % include("kernels/move/move.cl")
---
kiln: 1
op: space_to_depth
extends: blocks
doc: Gathers each square block of pixels into the channels of one.
args:
  dst:
    type: tensor
    access: write
    like: src
    height: src.height / block
    width: src.width / block
    channels: src.channels * block * block
let:
  whole: '!crd && src.channels % 4 == 0'
require:
  - check: src.height % block == 0 && src.width % block == 0
    message: the height and the width must be multiples of block
body: |
  % include("kernels/move/place.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
    const int n = args.block, cell = args.crd ? to.c % (n * n) : to.c / args.src.Channels();
    const int c = args.crd ? to.c / (n * n) : to.c % args.src.Channels();
    *from = (move_place){to.b, to.z, to.y * n + cell / n, to.x * n + cell % n, c};
    return 1;
  }
  % end)
  % include("kernels/move/move.cl")
