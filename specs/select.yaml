# Ops that choose by rank. They sort the lines of the tensor that the param `ranked` names, with templates/kernels/sort/:
# each part of a line becomes a sorted run of its best `wanted` entries, and the runs are merged by sixteens.
kiln: 1
op: ranking
abstract: true
axes: bdhwc
storages: [dense]
let:
  n: ${ranked}.shape[along]
  lines: "wanted > 0 ? ${ranked}.count / max(n, 1) : 0"
  parts: ceil_div(n, part)
  run: min(wanted, part)
  merges: ceil_div(log2(next_pow2(parts)), 4)
  # Merges go back and forth between two halves of the scratch. The result starts at this line.
  result: merges % 2 * lines
  runs: "(merges ? 2 : 1) * lines * parts"
  entry_words: "${ranked}.element_size == 8 ? 4 : 2"
require:
  - {check: n <= 1 << 26, message: 'at most 2^26 elements can be ranked together'}
---
kiln: 1
op: top_k
extends: ranking
doc: >-
  The positions of the k largest elements along an axis, from the largest. Of equal elements the first comes first,
  and NaN is larger than any number. With k as long as the axis, it is a stable sort.
params: {ranked: src, part: 16384}
args:
  src: {type: tensor, of: [FLT, char, uchar, short, ushort, int, uint, long, ulong]}
  k: {type: int}
  axis: {type: int, default: -1, doc: Negative counts from the last.}
  smallest: {type: bool, default: false, doc: 'Take the smallest instead, from the smallest.'}
  with_values: {type: bool, default: false, doc: Give the elements too.}
  dst: {type: tensor, access: write, of: [int, long], rank: src.rank, shape: &shape "i - src.rank == along ? k : src.shape[i]"}
  values: {type: tensor, access: write, of: src, when: with_values, rank: src.rank, shape: *shape}
let:
  along: "axis < 0 ? axis : axis - src.rank"
  wanted: k
  ascending: smallest
require:
  - {check: axis >= -src.rank && axis < src.rank, message: src has no such axis}
  - {check: k >= 0 && k <= n, message: k must be from 0 to the size of the axis}
scratch: &scratch
  entries: {type: buffer, of: uint, access: read_write, length: runs * run * entry_words}
  lengths: {type: buffer, of: int, access: read_write, length: runs}
steps:
  - {name: sort, template: kernels/sort/heap_runs.cl, grid: {item: lines * parts}, workgroup: ["n > 64 ? 1 : 64"]}
  - &merge0 {name: merge0, params: {level: 0}, <<: &merge {template: kernels/sort/merge.cl, grid: {slot: "merges > level ? parts * run : 0", line: lines}}}
  - &merge1 {name: merge1, params: {level: 1}, <<: *merge}
  - &merge2 {name: merge2, params: {level: 2}, <<: *merge}
  - &store {name: store, template: kernels/sort/top_k.cl, grid: {item: lines * k}}
variants:
  - name: bitonic
    when: n > 64
    params: {part: 1024, group: 256}
    scratch: *scratch
    steps:
      - {name: sort, template: kernels/sort/bitonic_runs.cl, grid: {item: lines * parts * group}, guard: false, workgroup: [group]}
      - *merge0
      - *merge1
      - *merge2
      - {name: merge3, params: {level: 3}, <<: *merge}
      - *store
---
kiln: 1
op: non_max_suppression
extends: ranking
doc: >-
  For each picture and class, goes through the boxes from the highest score, and selects those that overlap no selected
  one by more than `iou_threshold`. Of equal scores the first comes first.
params: {ranked: scores, thresholded: true, part: 1024}
args:
  boxes: {type: tensor, of: [FLT, float], rank: 3, channels: 4, doc: '[N, boxes, 4]: two opposite corners.'}
  scores: {type: tensor, rank: 3, doc: '[N, classes, boxes]'}
  max_per_class: {type: int}
  iou_threshold: {type: float, default: 0.5, doc: Of the intersection over the union.}
  score_threshold: {type: float, default: -.inf, doc: Only higher scores take part. Minus infinity lets all.}
  centred: {type: bool, default: false, doc: A box is its centre and then its size.}
  with_count: {type: bool, default: true}
  dst:
    type: tensor
    access: write
    of: [int, long]
    shape: [lines * most, 3]
    doc: >-
      [N * classes * min(max_per_class, boxes), 3]: the picture, class and box of each selection, in that order of
      pictures and classes. The rows that are left hold -2^31, for which a gather gives zeros.
  count: {type: tensor, access: write, of: dst, when: with_count, shape: [1], doc: How many rows are selections.}
let:
  along: -1
  wanted: n
  ascending: 0
  classes: scores.shape[1]
  most: min(max_per_class, n)
require:
  - check: boxes.shape[0] == scores.shape[0] && boxes.shape[1] == n
    message: scores must have as many pictures and boxes as boxes has
  - max_per_class >= 0
  - {check: iou_threshold >= 0 && iou_threshold <= 1, message: iou_threshold must be from 0 to 1}
scratch:
  entries: {type: buffer, of: uint, access: read_write, length: scores.count * entry_words}
  <<: &selections
    kept_boxes: {type: buffer, of: float4, access: read_write, length: lines * most}
    kept_positions: {type: buffer, of: int, length: lines * most}
    counts: {type: buffer, of: int, length: lines}
    starts: {type: buffer, of: int, length: lines + 1}
steps:
  - {name: select, template: kernels/suppress/by_heap.cl, grid: {line: lines}, workgroup: [1]}
  - &add_up
    name: add_up
    grid: {only: 1}
    body: |
      int total = 0;
      for (int line = 0; line < args.lines; line++) {
        args.starts.Write(total, line);
        total += args.counts.Read(line);
      }
      args.starts.Write(total, args.lines);
      % if known("with_count") ~= 0 then
      if (args.with_count) args.count.Store<${args.count.element}>(total, 0);
      % end
  - &list
    name: list
    grid: {row: lines * most}
    body: |
      int line = 0; /* The last that starts at this row or before. */
      for (int leap = ${uniform("1 << log2(max(lines, 1))")}; leap > 0; leap /= 2)
        if (line + leap <= args.lines && args.starts.Read(line + leap) <= row) line += leap;
      int3 selection = INT_MIN;
      if (line < args.lines) {
        const int position = args.kept_positions.Read(line * args.most + row - args.starts.Read(line));
        selection = (int3)(line / args.classes, line % args.classes, position);
      }
      % for column = 0, 2 do
      args.dst.Store<${args.dst.element}>(selection.s${column}, row * ${uniform("dst.strides[0]")} + ${column} * ${uniform("dst.strides[1]")});
      % end
variants:
  - name: groups
    when: merges <= 3
    params: {group: 128}
    scratch:
      entries: {type: buffer, of: uint, access: read_write, length: runs * run * entry_words}
      lengths: {type: buffer, of: int, access: read_write, length: runs}
      <<: *selections
    steps:
      - {name: sort, template: kernels/sort/bitonic_runs.cl, grid: {item: lines * parts * group}, guard: false, workgroup: [group]}
      - {name: merge0, params: {level: 0}, <<: &merge {template: kernels/sort/merge.cl, grid: {slot: "merges > level ? parts * run : 0", line: lines}}}
      - {name: merge1, params: {level: 1}, <<: *merge}
      - {name: merge2, params: {level: 2}, <<: *merge}
      - {name: select, template: kernels/suppress/by_group.cl, grid: {item: lines * 128}, guard: false, workgroup: [128]}
      - *add_up
      - *list
