# Winograd convolution: each tile of the input is transformed into `points` values, each point is one
# matrix product over the channels, and the results are transformed back.
kiln: 1
op: winograd_forms
abstract: true
variants:
  - name: cpu_winograd
    classes: [cpu]
    storages: [dense]
    when:
      - &plain_3x3 >-
        kernel_w == 3 && kernel_h == 3 && tile_w == 4 && tile_h == 4 && groups == 1 &&
        stride_x == 1 && stride_y == 1 && dilation_x == 1 && dilation_y == 1
      - winograd_pays
      - src.channels % 16 == 0 && outputs % 16 == 0
      - src.strides[-1] == 1 && dst.strides[-1] == 1
    params:
      {problem: winograd, lanes: 16, block_x: 6, block_s: 4, least_channels: 32, least_tiles: 16}
    tune: {block_x: [4, 5, 6]}
    let:
      rows: tiles
      taps: 1
      batches: points
      weight_sets: points
      task_panels: max(1, min(panels, 65536 / max(1, reduction * block_s * 4)))
      task_rows: block_x * 4
    scratch: &scratch
      packed: {type: buffer, of: float, length: packed_length}
      biases: {type: buffer, of: float, length: biases_length}
      tiles_in: {type: tensor, of: float, storage: dense, shape: [points, tiles, "round_up(src.channels, 4)"]}
      tiles_out: {type: tensor, of: float, storage: dense, shape: [points, tiles, 4 * dst.slices]}
    steps:
      - &pack
        name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - name: transform
        grid: {s: {size: src.slices, step: lanes / 4}, tile: tiles}
        workgroup: [1, 1]
        template: kernels/gemm/cpu_winograd_in.cl
        largest_literal: 1
      - name: multiply
        grid:
          row_task: ceil_div(rows, task_rows)
          panel_task: ceil_div(panels, task_panels)
          set: batches
        workgroup: [1, 1, 1]
        template: kernels/gemm/cpu.cl
      - name: restore
        grid: {s: {size: dst.slices, step: lanes / 4}, tile: tiles}
        workgroup: [1, 1]
        template: kernels/gemm/cpu_winograd_out.cl
        largest_literal: 1
  # Eight sums and their operands would not fit Mali's 64 registers.
  - &gpu
    name: winograd_2x2
    classes: [mali]
    when: [*plain_3x3, winograd_pays]
    params: &block {problem: winograd, block_x: 2, block_s: 2, least_channels: 64, least_tiles: 64}
    tune: {block_x: [2, 4, 8], block_s: [1, 2, 4]}
    let: {rows: tiles, taps: 1, batches: points, weight_sets: points}
    scratch: *scratch
    steps:
      - *pack
      - name: transform
        grid: {s: src.slices, line: tiles * (tile_h + kernel_h - 1)}
        template: kernels/gemm/winograd_in.cl
        largest_literal: 1
      - name: multiply
        grid: {u: "ceil_div(rows, block_x)", v: panels, set: batches}
        workgroup: [8, 4, 1]
        template: kernels/gemm/sliced.cl
        largest_literal: 1
      - name: restore
        grid: {s: dst.slices, line: tiles * tile_h}
        template: kernels/gemm/winograd_out.cl
        largest_literal: 1
  - {<<: *gpu, name: winograd, classes: [gpu, -nvidia], params: {<<: *block, block_x: 4}}
---
# The same, where the multiply is kernels/tiled/product.cl. It competes by cost with the direct forms.
kiln: 1
op: tiled_winograd
abstract: true
variants:
  - &tiled
    name: winograd_128x64
    classes: [nvidia, amd, intel, apple, generic]
    storages: [dense]
    needs: [local_memory]
    when:
      - ${require("kernels.tiled.desktop").offers_winograd(_ENV)}
      - kernel_w == 3 && kernel_h == 3 && groups == 1
      - stride_x == 1 && stride_y == 1 && dilation_x == 1 && dilation_y == 1
      - winograd_pays && points * tiles * max(src.channels, outputs) < 1 << 28
    cost: ${require("kernels.tiled.desktop").winograd_cost(_ENV)}
    params: &large
      {problem: winograd, block_s: 16, least_channels: 64, least_tiles: 16, sums_in: tiles_out, core: fma,
       tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 4, threads: 256, stages: 2,
       timing: [8, 4.6, 0.06, 0.6, 0.76]}
    let: {rows: tiles, taps: 1, batches: points, weight_sets: points}
    scratch:
      packed: {type: buffer, of: float, length: packed_length}
      biases: {type: buffer, of: float, length: biases_length}
      tiles_in: {type: tensor, of: float, storage: dense, shape: [points, tiles, "round_up(src.channels, 4)"]}
      tiles_out: {type: tensor, of: float, storage: dense, shape: [points, tiles, 4 * dst.slices]}
    steps:
      - name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - name: transform
        grid: {s: src.slices, line: tiles * (tile_h + kernel_h - 1)}
        template: kernels/gemm/winograd_in.cl
        largest_literal: 1
      - name: multiply
        grid: {worker: jobs * threads}
        guard: false
        workgroup: [threads]
        template: kernels/tiled/points.cl
      - name: restore
        grid: {s: dst.slices, line: tiles * tile_h}
        template: kernels/gemm/winograd_out.cl
        largest_literal: 1
  - <<: *tiled
    name: winograd_32x64
    params: {<<: *large, tile_m: 32, tile_k: 32, threads: 128, timing: [8, 4.6, 0.06, 0, 0.38]}
---
kiln: 1
op: conv2d_winograd
extends: std/conv2d
doc: >-
  conv2d by Winograd's algorithm, with no stride, dilation or groups. The kernel is 3, 5 or 7 long,
  in one direction or both. An infinity or a NaN spreads over its whole tile.
args:
  tile_size:
    type: int
    default: 0
    doc: "Outputs along a tile: 2 or 4 for a kernel of 3, 4 for 5, and 2 for 7. Zero: the most."
params: {problem: winograd, block_x: 4, block_s: 2}
let:
  tile_length: "tile_size ? tile_size : max(kernel_w, kernel_h) == 7 ? 2 : 4"
  tile_w: "kernel_w == 1 ? 1 : tile_length"
  tile_h: "kernel_h == 1 ? 1 : tile_length"
  winograd_pays: 1
  rows: tiles
  taps: 1
  batches: points
  weight_sets: points
require:
  - check: stride_x == 1 && stride_y == 1 && dilation_x == 1 && dilation_y == 1 && groups == 1
    message: strides, dilations and groups must be 1
  - check: ${require("kernels.gemm.transforms").supported()}
    message: Winograd does not support this size of tile and kernel
variants: [std/winograd_forms]
scratch:
  packed: {type: buffer, of: float, length: packed_length}
  biases: {type: buffer, of: float, length: biases_length}
  tiles_in: {type: tensor, of: float, storage: dense, shape: [points, tiles, "round_up(src.channels, 4)"]}
  tiles_out: {type: tensor, of: float, storage: dense, shape: [points, tiles, 4 * dst.slices]}
steps:
  - name: pack
    grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
    template: kernels/gemm/pack.cl
    largest_literal: 0
  - name: transform
    grid: {s: src.slices, line: tiles * (tile_h + kernel_h - 1)}
    template: kernels/gemm/winograd_in.cl
    largest_literal: 1
  - name: multiply
    grid: {u: "ceil_div(rows, block_x)", v: panels, set: batches}
    workgroup: [8, 4, 1]
    template: kernels/gemm/sliced.cl
    largest_literal: 1
  - name: restore
    grid: {s: dst.slices, line: tiles * tile_h}
    template: kernels/gemm/winograd_out.cl
    largest_literal: 1
