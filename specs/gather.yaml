# Ops that look elements up by index.
kiln: 1
op: lookup
extends: std/move
abstract: true
args:
  indices:
    type: tensor
    of: [int, long]
    storage: dense
    doc: Negative counts from the end. One that is out of range gives zeros.
  axis: {type: int, default: 0}
let:
  along: 'axis < 0 ? axis : axis - src.rank'
  size: src.shape[axis]
require:
  - {check: axis >= -src.rank && axis < src.rank, message: src has no such axis}
---
kiln: 1
op: gather
extends: lookup
doc: Takes entries of an axis by index, as `numpy.take` does. The axes of indices replace that axis.
args:
  dst:
    type: tensor
    access: write
    of: src
    rank: src.rank + indices.rank - 1
    shape: >-
      i < before ? src.shape[i] :
      i < before + indices.rank ? indices.shape[i - before] : src.shape[i + 1 - indices.rank]
let:
  before: along + src.rank
  whole: along != -1
variants:
  # A load waits for its index, so an item that moves one slice leaves a GPU's memory half idle.
  - name: long_rows
    classes: [nvidia, amd, intel, apple]
    storages: [dense]
    params: {slices: 4}
    when: [whole, dst.slices >= 64]
    let: {row_slices: "ceil_div(dst.slices, slices)"}
  - std/wide_halves
require:
  - {check: src.rank + indices.rank - 1 <= 5, message: the result would have more than 5 axes}
body: |
  % local axes = include("kernels/move/place.cl")
  % include("kernels/move/along.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
    move_place at;
  % for axis, name in pairs(axes.names) do
  %   -- The axis of dst that this one of indices becomes.
  %   local becomes = ("indices.rank < %d ? 0 : along - %d"):format(-axis, -axis - 1)
    at.${name} = position_along(to, ${uniform(becomes)}, ${axis});
  % end
    const ${args.indices.compute} index = args.indices.ReadPerChannel(at.x, at.y, at.z, at.c, at.b);
    if (index < -args.size || index >= args.size) return 0;
    const int entry = index < 0 ? index + args.size : index;
  % for axis, name in pairs(axes.names) do
  %   -- The same for src.
  %   local becomes = ("along < %d ? %d : %d - indices.rank"):format(axis, axis, axis + 1)
    from->${name} = args.along == ${axis} ? entry : position_along(to, ${uniform(becomes)}, ${axis + 1});
  % end
    return 1;
  }
  % end)
  % include(params.slices and "kernels/move/long_rows.cl" or "kernels/move/move.cl")
---
kiln: 1
op: gather_elements
extends: lookup
doc: >-
  Takes one element for each index, as `torch.gather` does: the one at the index's own position,
  except along the axis. dst has the shape of indices.
args:
  dst: {type: tensor, access: write, like: indices, of: src}
let:
  whole: 0
require:
  - check: >-
      indices.rank == src.rank &&
      all(i, src.rank, i - src.rank == along || indices.shape[i] <= src.shape[i])
    message: indices must have the rank of src, and be no larger on any other axis
body: |
  % local axes = include("kernels/move/place.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
    const ${args.indices.compute} index = args.indices.ReadPerChannel(to.x, to.y, to.z, to.c, to.b);
    if (index < -args.size || index >= args.size) return 0;
    const int entry = index < 0 ? index + args.size : index;
  % for axis, name in pairs(axes.names) do
    from->${name} = args.along == ${axis} ? entry : to.${name};
  % end
    return 1;
  }
  % end)
  % include("kernels/move/move.cl")
