# The cores that matmul, fully_connected and the convolutions share. Each sees its op as `batches`
# products of `rows` x `reduction` by `reduction` x `columns`, where the reduction is `taps` runs of
# `tap_depth` channels. The right-hand side, of which there are `weight_sets`, is first packed into
# panels of `block_s` slices. A work-item computes `block_x` x `block_y` pixels of one panel.
kiln: 1
op: gemm
abstract: true
params:
  {block_x: 2, block_y: 1, block_s: 2, depth_step: 4, split: 1, flat: 1, weights_in: global}
let:
  taps: 1
  batches: 1
  weight_sets: 1
  tileable: 1
  source_width: ${source}.width
  source_channels: ${source}.channels
  source_transposed: 0
  vector_width: device.vector_width
  column_slices: ceil_div(columns, 4)
  panels: ceil_div(column_slices, block_s)
  packed_depth: round_up(tap_depth, depth_step)
  packed_rows: taps * packed_depth
  packed_length: max(weight_sets * panels * packed_rows, 1) * block_s * 4
  biases_length: max(weight_sets * panels, 1) * block_s * 4
  block_fits: "column_slices % block_s == 0 || column_slices >= (block_s == 8 ? 32 : 2 * block_s)"
  # For kernels/tiled/product.cl. With the param `crowd`, the depth is cut into parts until each compute
  # unit has that many jobs.
  phases: 1
  tile_count: ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases
  wanted_parts: max(1, crowd * device.compute_units / max(tile_count, 1))
  part_depth: tile_k * max(4, ceil_div(ceil_div(reduction, tile_k), wanted_parts))
  parts: ${params.crowd and "ceil_div(reduction, part_depth)" or 1}
  part_length: batches * rows * round_up(columns, 4)
  jobs: tile_count * parts
---
# A tile of 6 x 16 fills the registers of AVX2 and NEON, and one of 8 x 32 suits those of AVX-512. A task
# takes as many panels as fit 256 KiB of cache, and streams rows past them.
kiln: 1
op: cpu_gemm
abstract: true
variants:
  - name: cpu_wide
    classes: [cpu]
    precisions: [f32]
    storages: [dense]
    when: [tileable, "!source_transposed", "${source}.strides[-1] == 1", vector_width >= 16, columns > 16]
    params: {block_x: 8, block_s: 8, cache_floats: 65536, depth_step: 1}
    tune: {block_x: [7, 8, 10, 12], cache_floats: [65536, 131072]}
    let: &tasks
      task_panels: max(1, min(ceil_div(panels, 2), cache_floats / max(1, reduction * block_s * 4)))
      task_rows: block_x * max(1, min(16, 2048 / max(1, reduction * task_panels)))
    scratch: &scratch
      packed: &packed {type: buffer, of: float, length: packed_length}
      biases: &biases {type: buffer, of: float, length: biases_length}
      zeros: &zeros {type: buffer, of: float, length: "max(reduction, 1)"}
    steps: &steps
      - &pack
        name: pack
        params: {with_zeros: 1, pack_rows: 16, pack_panels: 64}
        grid:
          first_panel: {size: panels, step: pack_panels}
          first_k: {size: "max(packed_rows, 1)", step: pack_rows}
          set: weight_sets
        workgroup: [1, 1, 1]
        template: kernels/gemm/cpu_pack.cl
        largest_literal: 0
      - name: multiply
        grid: &grid
          row_task: ceil_div(rows, task_rows)
          panel_task: ceil_div(panels, task_panels)
          set: batches
        workgroup: [1, 1, 1]
        template: kernels/gemm/cpu.cl
        # Placing a tile's rows takes divisions, which only a long sum for many columns hides.
        largest_literal: &hidden "rows <= block_x || reduction >= 96 && reduction * columns >= 16384 ? 1 : -1"
  - name: cpu
    classes: [cpu]
    precisions: [f32]
    storages: [dense]
    when: [tileable, "!source_transposed", "${source}.strides[-1] == 1"]
    params: {block_x: 6, block_s: 4, cache_floats: 65536, depth_step: 1}
    tune: {block_x: [4, 5, 6], cache_floats: [32768, 65536, 131072]}
    let: *tasks
    scratch: *scratch
    steps: *steps
  # Halves, strided channels and transposes are first copied into rows of floats.
  - name: cpu_staged
    classes: [cpu]
    storages: [dense]
    when: tileable
    params: {block_x: 6, block_s: 4, cache_floats: 65536, depth_step: 1}
    let: *tasks
    scratch:
      packed: *packed
      biases: *biases
      zeros: *zeros
      staged:
        type: tensor
        of: float
        storage: dense
        rank: ${source}.rank
        shape: >-
          i == ${source}.rank - 1 ? source_channels :
          i == ${source}.rank - 2 ? source_width : ${source}.shape[i]
    steps:
      - *pack
      - name: stage
        params: {stage_slices: 16}
        grid:
          x: staged.width
          first: {size: staged.slices, step: stage_slices}
          line: staged.batch * staged.depth * staged.height
        template: kernels/gemm/stage.cl
        largest_literal: 1
      - name: multiply
        params: {operand: staged}
        grid: *grid
        workgroup: [1, 1, 1]
        template: kernels/gemm/cpu.cl
        largest_literal: *hidden
---
# With few rows, the work-items of a group split the reduction.
kiln: 1
op: few_rows_gemm
abstract: true
variants:
  - name: few_rows
    classes: [gpu]
    when: [tileable, "!source_transposed", rows <= 4, tap_depth >= 64]
    params: {block_x: 1, block_s: 1, split: 16, group_y: 4}
    tune: {split: [8, 16, 32], group_y: [2, 4, 8]}
    scratch:
      packed: {type: buffer, length: packed_length}
      biases: {type: buffer, of: float, length: biases_length}
    steps:
      - name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - name: multiply
        grid: {u: rows * split, v: panels, set: batches}
        guard: false
        workgroup: [split, group_y, 1]
        template: kernels/gemm/sliced.cl
        largest_literal: 1
---
# The work-items of a group share one panel, through local memory or by subgroup broadcast.
kiln: 1
op: shared_gemm
abstract: true
variants:
  - name: subgroup
    classes: [intel]
    precisions: [f32, f16]
    needs: [intel_subgroups, subgroup_size_16]
    when: &fits [tileable, "!source_transposed", block_fits]
    params: {block_x: 1, block_s: 4, group_x: 16, weights_in: subgroup}
    tune: {block_x: [1, 2, 4]}
    scratch: &scratch
      packed: {type: buffer, length: packed_length}
      biases: {type: buffer, of: float, length: biases_length}
    steps: &steps
      - name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - name: multiply
        grid: {u: "ceil_div(rows, block_x)", v: panels, set: batches}
        guard: false
        workgroup: [group_x, 1, 1]
        template: kernels/gemm/sliced.cl
        largest_literal: 1
  - name: local_1x4
    classes: [intel]
    when: *fits
    params: {block_x: 1, block_s: 4, group_x: 16, weights_in: local}
    tune: &candidates {block_x: [1, 2, 4], block_s: [2, 4], group_x: [16, 32, 64]}
    scratch: *scratch
    steps: *steps
  - name: async_2x4
    classes: [powervr]
    precisions: [f16]
    needs: [local_memory]
    when: *fits
    params: {block_x: 2, block_s: 4, group_x: 32, weights_in: async}
    tune: *candidates
    scratch: *scratch
    steps: *steps
  - name: async_1x8
    classes: [powervr]
    precisions: [f32, mixed]
    needs: [local_memory]
    when: *fits
    params: {block_x: 1, block_s: 8, group_x: 32, weights_in: async}
    tune: *candidates
    scratch: *scratch
    steps: *steps
---
# Rows in a line, for products with no neighbourhood.
kiln: 1
op: gpu_gemm
abstract: true
variants:
  - std/few_rows_gemm
  - std/shared_gemm
  - name: images_4x2
    classes: [adreno]
    needs: [images]
    when:
      - tileable
      - "!source_transposed"
      - block_fits
      - panels * block_s <= device.max_image_width
      - weight_sets * packed_rows / 4 <= device.max_image_height
    params: {block_x: 4, block_s: 2, weights_in: images}
    tune: {block_x: [1, 2, 4], block_s: [1, 2]}
    scratch:
      packed0: &image
        type: texture2d
        width: max(panels * block_s, 1)
        height: max(weight_sets * packed_rows / 4, 1)
      packed1: *image
      packed2: *image
      packed3: *image
      biases: {type: buffer, of: float, length: biases_length}
    steps:
      - name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - name: multiply
        grid: {u: "ceil_div(rows, block_x)", v: panels, set: batches}
        workgroup: [8, 2, 1]
        template: kernels/gemm/sliced.cl
        largest_literal: 1
---
# Blocks of neighbouring pixels. They grow with the load: slices of output for each compute unit.
# `rung` names the block whose load a variant takes, which stays the same when it is tuned.
kiln: 1
op: gpu_conv2d
abstract: true
variants:
  - std/few_rows_gemm
  - std/shared_gemm
  - name: images_2x2x2
    classes: [adreno]
    needs: [images]
    when: &by_image_load
      - tileable
      - block_fits
      - panels * block_s <= device.max_image_width
      - weight_sets * packed_rows / 4 <= device.max_image_height
      - ${require("kernels.gemm.blocks").adreno(precision, rung)}
    params:
      {rung: 2x2x2, block_x: 2, block_y: 2, block_s: 2, group_x: 8, group_y: 2, weights_in: images, flat: 0}
    tune: &candidates {block_x: [1, 2], block_y: [1, 2], block_s: [1, 2], group_x: [4, 8, 16], group_y: [2, 4]}
    scratch: &images
      packed0: &image
        type: texture2d
        width: max(panels * block_s, 1)
        height: max(weight_sets * packed_rows / 4, 1)
      packed1: *image
      packed2: *image
      packed3: *image
      biases: &biases {type: buffer, of: float, length: biases_length}
    steps: &steps
      - &pack
        name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - &multiply
        name: multiply
        grid:
          u: ceil_div(dst.width, block_x)
          v: ceil_div(dst.height, block_y) * dst.batch
          panel: panels
          set: batches
        workgroup: [group_x, group_y, 1]
        template: kernels/gemm/sliced.cl
        largest_literal: 1
  - name: images_2x2x1
    classes: [adreno]
    precisions: [f32]
    needs: [images]
    when: *by_image_load
    params:
      {rung: 2x2x1, block_x: 2, block_y: 2, block_s: 1, group_x: 8, group_y: 2, weights_in: images, flat: 0}
    tune: *candidates
    scratch: *images
    steps: *steps
  - name: images_2x1x2
    classes: [adreno]
    needs: [images]
    when: *by_image_load
    params:
      {rung: 2x1x2, block_x: 2, block_s: 2, group_x: 8, group_y: 2, weights_in: images, flat: 0}
    tune: *candidates
    scratch: *images
    steps: *steps
  - name: images_2x1x1
    classes: [adreno]
    needs: [images]
    when: *by_image_load
    params:
      {rung: 2x1x1, block_x: 2, block_s: 1, group_x: 8, group_y: 2, weights_in: images, flat: 0}
    tune: *candidates
    scratch: *images
    steps: *steps
  - name: images_1x1x1
    classes: [adreno]
    needs: [images]
    when: *by_image_load
    params:
      {rung: 1x1x1, block_x: 1, block_s: 1, group_x: 8, group_y: 2, weights_in: images, flat: 0}
    tune: *candidates
    scratch: *images
    steps: *steps
  - name: constant_2x2x4
    classes: [amd]
    precisions: [f16]
    when: &by_constant_load
      - tileable
      - block_fits
      - packed_length * dst.element_size <= device.constant_memory
      - load >= 4 * 64 * block_x * block_y * block_s
    params: {block_x: 2, block_y: 2, block_s: 4, group_x: 8, group_y: 4, flat: 0}
    scratch: &constant
      packed: {type: buffer, space: constant, length: packed_length}
      biases: *biases
    steps: &exact_steps [*pack, {<<: *multiply, guard: false, params: {exact_group: 1}}]
  - name: constant_2x2x2
    classes: [amd]
    when: *by_constant_load
    params: {block_x: 2, block_y: 2, block_s: 2, group_x: 8, group_y: 4, flat: 0}
    tune: *candidates
    scratch: *constant
    steps: *exact_steps
  - name: global_2x2x2
    classes: [mali, apple, amd]
    when: &by_load
      - tileable
      - block_fits
      - ${require("kernels.gemm.blocks").buffer(class.name, precision, rung)}
    params: {rung: 2x2x2, block_x: 2, block_y: 2, block_s: 2, group_y: 4, flat: 0}
    tune: &blocks {block_x: [1, 2], block_y: [1, 2], block_s: [1, 2]}
    let: &global
      group_x: ${class.name == "mali" and 4 or 8}
    scratch: &buffers
      packed: {type: buffer, length: packed_length}
      biases: *biases
    steps: *steps
  - name: global_2x2x1
    classes: [mali]
    precisions: [f32]
    when: *by_load
    params: {rung: 2x2x1, block_x: 2, block_y: 2, block_s: 1, group_y: 4, flat: 0}
    tune: *blocks
    let: *global
    scratch: *buffers
    steps: *steps
  - name: global_2x1x2
    classes: [mali]
    when: *by_load
    params: {rung: 2x1x2, block_x: 2, block_s: 2, group_y: 4, flat: 0}
    tune: *blocks
    let: *global
    scratch: *buffers
    steps: *steps
  - name: global_2x1x1
    classes: [mali]
    when: *by_load
    params: {rung: 2x1x1, block_x: 2, block_s: 1, group_y: 4, flat: 0}
    tune: *blocks
    let: *global
    scratch: *buffers
    steps: *steps
  - name: global_1x1x1
    classes: [mali]
    when: *by_load
    params: {rung: 1x1x1, block_x: 1, block_s: 1, group_y: 4, flat: 0}
    tune: *blocks
    let: *global
    scratch: *buffers
    steps: *steps
  - name: global_1x1x4
    classes: [generic, powervr]
    when: [tileable, block_fits]
    params: {block_x: 1, block_s: 4, group_x: 8, group_y: 2, flat: 0}
    tune: {block_x: [1, 2], block_y: [1, 2], block_s: [2, 4], group_x: [8, 16, 32], group_y: [1, 2, 4]}
    scratch: *buffers
    steps: *steps
---
kiln: 1
op: portable_gemm
abstract: true
variants:
  - name: blocked
    when: [tileable, "!source_transposed"]
    tune: {block_x: [1, 2, 4, 8], block_s: [1, 2, 4]}
    scratch:
      packed: {type: buffer, length: packed_length}
      biases: {type: buffer, of: float, length: biases_length}
    steps:
      - name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - name: multiply
        grid: {u: "ceil_div(rows, block_x)", v: panels, set: batches}
        workgroup: [8, 4, 1]
        template: kernels/gemm/sliced.cl
        largest_literal: 1
