# Ops that join tensors along an axis, or part them.
kiln: 1
op: concat
doc: Joins up to eight tensors along an axis. They must agree on every other.
axes: bdhwc
params: {sources: [a, b, c, d, e, f, g, h]}
args:
  a: {type: tensor, of: [FLT, bool, char, uchar, short, ushort, int, uint, long, ulong]}
  b: {type: tensor, of: a}
  c: {type: tensor, of: a, optional: true}
  d: {type: tensor, of: a, optional: true}
  e: {type: tensor, of: a, optional: true}
  f: {type: tensor, of: a, optional: true}
  g: {type: tensor, of: a, optional: true}
  h: {type: tensor, of: a, optional: true}
  axis: {type: int, default: -1}
  dst: {type: tensor, access: write, like: a, shape: 'i - a.rank == along ? end_h : a.shape[i]'}
let:
  along: 'axis < 0 ? axis : axis - a.rank'
  end_a: a.shape[axis]
  end_b: end_a + b.shape[axis]
  end_c: 'end_b + (c.present ? c.shape[axis] : 0)'
  end_d: 'end_c + (d.present ? d.shape[axis] : 0)'
  end_e: 'end_d + (e.present ? e.shape[axis] : 0)'
  end_f: 'end_e + (f.present ? f.shape[axis] : 0)'
  end_g: 'end_f + (g.present ? g.shape[axis] : 0)'
  end_h: 'end_g + (h.present ? h.shape[axis] : 0)'
  row_width: dst.width
  row_channels: dst.channels
  row_slices: dst.slices
  whole: >-
    along != -1 || a.channels % 4 == 0 && b.channels % 4 == 0
    ${("cdefgh"):gsub(".", " && (!%0.present || %0.channels %% 4 == 0)")}
require:
  - {check: axis >= -a.rank && axis < a.rank, message: a has no such axis}
  - check: ${require("kernels.move.axes").joins("b")}
    message: b must have the shape of a, except along the axis
  - check: ${require("kernels.move.axes").joins("c")}
    message: c must have the shape of a, except along the axis
  - check: ${require("kernels.move.axes").joins("d")}
    message: d must have the shape of a, except along the axis
  - check: ${require("kernels.move.axes").joins("e")}
    message: e must have the shape of a, except along the axis
  - check: ${require("kernels.move.axes").joins("f")}
    message: f must have the shape of a, except along the axis
  - check: ${require("kernels.move.axes").joins("g")}
    message: g must have the shape of a, except along the axis
  - check: ${require("kernels.move.axes").joins("h")}
    message: h must have the shape of a, except along the axis
views:
  a: {in: dst, strides: 'dst.strides[i]'}
  b: {in: dst, strides: 'dst.strides[i]', offset: 'end_a * dst.strides[along]'}
  c: {in: dst, strides: 'dst.strides[i]', offset: 'end_b * dst.strides[along]'}
  d: {in: dst, strides: 'dst.strides[i]', offset: 'end_c * dst.strides[along]'}
  e: {in: dst, strides: 'dst.strides[i]', offset: 'end_d * dst.strides[along]'}
  f: {in: dst, strides: 'dst.strides[i]', offset: 'end_e * dst.strides[along]'}
  g: {in: dst, strides: 'dst.strides[i]', offset: 'end_f * dst.strides[along]'}
  h: {in: dst, strides: 'dst.strides[i]', offset: 'end_g * dst.strides[along]'}
variants:
  - name: wide
    classes: [nvidia, amd, intel, apple, generic]
    precisions: [mixed, f16]
    storages: [dense]
    params: {wide: true}
    when: >-
      whole && dst.aligned && dst.row_alignment >= 16
      ${("abcdefgh"):gsub(".", " && (!%0.present || %0.aligned && %0.channels %% 8 == 0 && %0.row_alignment >= 16)")}
    let: {row_slices: dst.channels / 8}
grid: {i: row_slices * row_width, y: dst.height, z: dst.depth, b: dst.batch}
body: |
  % local axes = include("kernels/move/place.cl")
  % include("kernels/move/along.cl")
  % prelude(function()
  KILN_INLINE int find_source(KILN_PARAMS, move_place to, move_place *from) {
    const int position = position_along(to, args.along, -1);
    int source = 1, start = 0;
  % -- Compilers merge this chain with the one that reads.
    if (position < args.end_a) start = 0;
  % for k = 2, #sources do
  %   if known(sources[k] .. ".present") ~= 0 then
    else if (position < args.end_${sources[k]}) source = ${k}, start = args.end_${sources[k - 1]};
  %   end
  % end
  % for axis, name in pairs(axes.names) do
    from->${name} = args.along == ${axis} ? to.${name} - start : to.${name};
  % end
    return source;
  }
  % end)
  % include("kernels/move/move.cl")
---
kiln: 1
op: split
extends: std/move
doc: Parts a tensor along an axis, into as many outputs as there are sizes.
args:
  axis: {type: int, default: -1}
  sizes: {type: ints, doc: 'The size of each part along the axis: from one to eight of them.'}
  dst0: {type: tensor, access: write, like: src, shape: 'i == index ? sizes[0] : src.shape[i]'}
  dst1: {type: tensor, access: write, like: src, when: sizes.length > 1, shape: 'i == index ? sizes[1] : src.shape[i]'}
  dst2: {type: tensor, access: write, like: src, when: sizes.length > 2, shape: 'i == index ? sizes[2] : src.shape[i]'}
  dst3: {type: tensor, access: write, like: src, when: sizes.length > 3, shape: 'i == index ? sizes[3] : src.shape[i]'}
  dst4: {type: tensor, access: write, like: src, when: sizes.length > 4, shape: 'i == index ? sizes[4] : src.shape[i]'}
  dst5: {type: tensor, access: write, like: src, when: sizes.length > 5, shape: 'i == index ? sizes[5] : src.shape[i]'}
  dst6: {type: tensor, access: write, like: src, when: sizes.length > 6, shape: 'i == index ? sizes[6] : src.shape[i]'}
  dst7: {type: tensor, access: write, like: src, when: sizes.length > 7, shape: 'i == index ? sizes[7] : src.shape[i]'}
let:
  index: 'axis < 0 ? axis + src.rank : axis'
  along: index - src.rank
  longest: >-
    max(sizes[0]${("1234567"):gsub(".", ", sizes.length > %0 ? sizes[%0] : 0")})
  row_width: 'along == -2 ? longest : src.width'
  row_channels: 'along == -1 ? longest : src.channels'
  whole: along != -1 || all(i, sizes.length, sizes[i] % 4 == 0)
require:
  - {check: axis >= -src.rank && axis < src.rank, message: src has no such axis}
  - {check: sizes.length >= 1 && sizes.length <= 8, message: there must be from one to eight sizes}
  - {check: 'all(i, sizes.length, sizes[i] >= 0)', message: a size cannot be negative}
  - check: sum(i, sizes.length, sizes[i]) == src.shape[axis]
    message: the sizes must add up to the size of the axis
views:
  dst0: {in: src, strides: 'src.strides[i]'}
  dst1: {in: src, strides: 'src.strides[i]', offset: 'sum(j, 1, sizes[j]) * src.strides[along]'}
  dst2: {in: src, strides: 'src.strides[i]', offset: 'sum(j, 2, sizes[j]) * src.strides[along]'}
  dst3: {in: src, strides: 'src.strides[i]', offset: 'sum(j, 3, sizes[j]) * src.strides[along]'}
  dst4: {in: src, strides: 'src.strides[i]', offset: 'sum(j, 4, sizes[j]) * src.strides[along]'}
  dst5: {in: src, strides: 'src.strides[i]', offset: 'sum(j, 5, sizes[j]) * src.strides[along]'}
  dst6: {in: src, strides: 'src.strides[i]', offset: 'sum(j, 6, sizes[j]) * src.strides[along]'}
  dst7: {in: src, strides: 'src.strides[i]', offset: 'sum(j, 7, sizes[j]) * src.strides[along]'}
grid:
  i: row_slices * row_width
  y: 'along == -3 ? longest : src.height'
  z: 'along == -4 ? longest : src.depth'
  b: 'along == -5 ? longest : src.batch'
  part: sizes.length
body: |
  % include("kernels/move/split.cl")
