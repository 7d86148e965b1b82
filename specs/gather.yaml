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
require:
  - {check: src.rank + indices.rank - 1 <= 5, message: the result would have more than 5 axes}
body: |
  % include("kernels/move/move.cl", { fetch = function(read, axes)
  %   for axis, at in pairs(axes.names) do
  %     local among = uniform(("indices.rank < %d ? 0 : along - %d"):format(-axis, -axis - 1))
  const int among_${at} = ${among}, index_${at} = ${axes.position("among_" .. at)};
  %   end
  const ${args.indices.compute} index = args.indices.ReadPerChannel(index_x, index_y, index_z, index_c, index_b);
  if (index >= -args.size && index < args.size) {
    const int entry = index < 0 ? index + args.size : index;
  %   for axis, at in pairs(axes.names) do
  %     local place = uniform(("along < %d ? %d : %d - indices.rank"):format(axis, axis, axis + 1))
    const int axis_${at} = ${place}, from_${at} = args.along == ${axis} ? entry : ${axes.position("axis_" .. at)};
  %   end
    v = ${read("src")};
  }
  % end })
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
  % include("kernels/move/move.cl", { fetch = function(read, axes)
  const ${args.indices.compute} index = args.indices.ReadPerChannel(x, y, z, c, b);
  if (index >= -args.size && index < args.size) {
    const int entry = index < 0 ? index + args.size : index;
  %   for axis, at in pairs(axes.names) do
    const int from_${at} = args.along == ${axis} ? entry : ${at};
  %   end
    v = ${read("src")};
  }
  % end })
