# Ops that join tensors along an axis, or part them.
kiln: 1
op: concat
doc: Joins up to eight tensors along an axis. They must agree on every other.
axes: bdhwc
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
grid: {i: row_slices * row_width, y: dst.height, z: dst.depth, b: dst.batch}
body: |
  % include("kernels/move/move.cl", { fetch = function(read, axes)
  const int along = args.along, place = ${axes.position("along")};
  int start = 0;
  %   local given = {}
  %   for name in ("abcdefgh"):gmatch(".") do
  %     if known(name .. ".present") ~= 0 then given[#given + 1] = name end
  %   end
  %   for k = 1, #given - 1 do
  if (place >= args.end_${given[k]}) start = args.end_${given[k]};
  %   end
  %   for axis, at in pairs(axes.names) do
  const int from_${at} = along == ${axis} ? ${at} - start : ${at};
  %   end
  %   for k = 1, #given - 1 do
  if (place < args.end_${given[k]}) v = ${read(given[k])}; else
  %   end
  v = ${read(given[#given])};
  % end })
---
kiln: 1
op: split
extends: std/move
doc: Parts a tensor along an axis, into as many outputs as there are sizes.
params: {several_outputs: true}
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
grid:
  i: row_slices * row_width
  y: 'along == -3 ? longest : src.height'
  z: 'along == -4 ? longest : src.depth'
  b: 'along == -5 ? longest : src.batch'
  part: sizes.length
body: |
  % local parts = known("sizes.length") or 8
  const int along = args.along;
  int start = 0, end = ${uniform("sizes[0]")};
  % for k = 1, parts - 1 do
  if (part >= ${k}) start = end, end += ${uniform(("sizes.length > %d ? sizes[%d] : 0"):format(k, k))};
  % end
  % include("kernels/move/move.cl", { fetch = function(read, axes)
  %   for axis, at in pairs(axes.names) do
  const int from_${at} = along == ${axis} ? ${at} + start : ${at};
  %   end
  if (start + ${axes.position("along")} < end) v = ${read("src")};
  % end, store = function(axes)
  const int c = 4 * s;
  if (start + ${axes.position("along")} >= end) return;
  %   for k = 0, parts - 1 do
  if (part == ${k}) args.dst${k}.Write(value, x, y, z, s, b);
  %   end
  % end })
