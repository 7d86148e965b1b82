# Variants of kernels/tiled/product.cl that need no PTX, which the ops in matmul.yaml and conv.yaml take in by name.
# Each `timing` was fitted on NVIDIA's Hopper. `_at` and `_bt` are for a transposed operand.
#
# Those named `tiled` fit 32 KiB of local memory and 256 items, and their items of 8 x 4 are the largest that fit
# Intel's registers. Those named `matrix` exist only for Vulkan, where a device that lacks their shape or their local
# memory takes the next cheapest.
kiln: 1
op: desktop_matmul
abstract: true
variants:
  - &tiled
    name: tiled_128x64
    classes: [nvidia, amd, intel, apple, generic]
    storages: [dense]
    needs: [local_memory]
    when:
      - &offered ${require("kernels.tiled.desktop").offered(_ENV)}
      - &a_plain a_k_stride == 1 && !transpose_a && a.aligned
      - &b_plain b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned
    cost: ${require("kernels.tiled.desktop").cost(_ENV)}
    params: &large
      {core: fma, a_along: k, b_along: row, wide: true, timing: [16, 3.1, 0.053, 0.57, 0.77],
       tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 4, threads: 256, stages: 2}
    steps:
      - name: multiply
        grid: {worker: jobs * threads}
        guard: false
        workgroup: [threads]
        template: kernels/tiled/matmul.cl
  - <<: *tiled
    name: tiled_32x64
    params: &medium {<<: *large, tile_m: 32, tile_k: 32, threads: 128, timing: [16, 2.9, 0.18, 0.45, 0.4]}
  - <<: *tiled
    name: tiled_16x32
    params:
      {<<: *large, tile_m: 16, tile_n: 32, tile_k: 128, item_m: 4, stages: 1, timing: [16, 3, 0.1, 0.42, 0.58]}
  - <<: *tiled
    name: tiled_32x64_bt
    when: [*offered, *a_plain, &b_turned b_k_stride == 1 && transpose_b && b.aligned]
    params: {<<: *medium, b_along: k}
  - <<: *tiled
    name: tiled_32x64_at
    when: [*offered, &a_turned a_row_stride == 1 && transpose_a && a.aligned, *b_plain]
    params: {<<: *medium, a_along: row}
  # These load one element at a time, so they suit any strides.
  - <<: *tiled
    name: tiled_any_bt
    when: [*offered, b_k_stride == 1 && b_column_stride != 1]
    params: &any {<<: *medium, b_along: k, wide: false, item_m: 4, threads: 256, timing: [16, 2.9, 0.2, 0.72, 0.6]}
  - <<: *tiled
    name: tiled_any
    when: *offered
    params: {<<: *any, b_along: row}
  - <<: *tiled
    name: tiled_row
    classes: [amd, intel, apple, generic]
    when: [*offered, *a_plain, *b_plain, rows <= 2]
    params:
      {core: thin, a_along: k, b_along: row, wide: true, timing: [3, 2, 0.05, 0.05, 0.5],
       tile_m: 1, tile_n: 16, tile_k: 512, threads: 256}
  - &matrix
    <<: *tiled
    name: matrix_128x128
    precisions: [mixed, f16]
    needs: [cooperative_matrix, subgroups]
    when:
      - &matrices ${require("kernels.tiled.desktop").offers_matrices(_ENV)}
      - *a_plain
      - *b_plain
      - &runs min(a.row_alignment, b.row_alignment) >= 16 && a.channels % 8 == 0 && b.channels % 8 == 0
    let: {threads: warps * device.wave_size}
    params: &large_matrix
      {core: cooperative, a_along: k, b_along: row, wide: true, timing: [4, 4.1, 0.23, 3, 0.6],
       matrix_m: 16, matrix_n: 16, matrix_k: 16, least_wave: 32,
       tile_m: 128, tile_n: 128, tile_k: 64, item_m: 64, item_n: 64, warps: 4}
  - <<: *matrix
    name: matrix_64x64
    params: &medium_matrix
      {<<: *large_matrix, tile_m: 64, tile_n: 64, item_m: 32, item_n: 32, timing: [16, 3.3, 0.2, 0.75, 0.29]}
  - <<: *matrix
    name: matrix_16x32
    params:
      {<<: *large_matrix, tile_m: 16, tile_n: 32, tile_k: 128, item_m: 16, item_n: 32, timing: [16, 3.2, 0.11, 0.05, 0.24]}
  # Intel's shape, from Xe2 on. Its timing is a guess, which only has to beat the tiles.
  - <<: *matrix
    name: matrix_xe2
    classes: [intel]
    params: {<<: *medium_matrix, matrix_m: 8, item_m: 16, warps: 8, timing: [16, 3.3, 0.26, 0.75, 0.5]}
  - <<: *matrix
    name: matrix_128x128_bt
    when: &turned_runs [*matrices, *a_plain, *b_turned, *runs]
    params: {<<: *large_matrix, b_along: k}
  - <<: *matrix
    name: matrix_64x64_bt
    when: *turned_runs
    params: {<<: *medium_matrix, b_along: k}
  - <<: *matrix
    name: matrix_64x64_at
    when: [*matrices, *a_turned, *b_plain, *runs]
    params: {<<: *medium_matrix, a_along: row}
---
kiln: 1
op: desktop_conv2d
abstract: true
variants:
  - &tiled
    name: tiled_128x64
    classes: [nvidia, amd, intel, apple, generic]
    storages: [dense]
    needs: [local_memory]
    when:
      - &offered ${require("kernels.tiled.desktop").offered(_ENV)} && phased
      # The rarer ops go without some variants, to keep the library small.
      - &common ${spatial_axes} < 3 && !${transposed}
      - &vectors src.aligned && src.strides[-1] == 1 && tap_depth % 4 == 0
    cost: ${require("kernels.tiled.desktop").cost(_ENV)}
    let: &lets {rows: phase_rows, pitch: "round_up(batches * columns, 8)", lines: phase_depth}
    params: &large
      {core: fma, wide: true, timing: [16, 3.3, 0.094, 0.56, 0.81],
       tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 4, threads: 256, stages: 2}
    scratch:
      packed: {type: buffer, length: (phases * lines + 1) * pitch}
    steps:
      - name: pack
        grid: {column: pitch, line: phases * lines + 1}
        template: kernels/tiled/pack.cl
        largest_literal: 0
      - name: multiply
        grid: {worker: jobs * threads}
        guard: false
        workgroup: [threads]
        template: kernels/tiled/weighted.cl
  - <<: *tiled
    name: tiled_32x64
    when: [*offered, *vectors]
    params: &medium {<<: *large, tile_m: 32, tile_k: 32, threads: 128, timing: [16, 2.9, 0.35, 0.43, 0.42]}
  - <<: *tiled
    name: tiled_16x32
    params: {<<: *large, tile_m: 16, tile_n: 32, tile_k: 128, item_m: 4, stages: 1, timing: [16, 3.5, 0.13, 0.28, 0.54]}
  - <<: *tiled
    name: tiled_64x16
    when: [*offered, *vectors]
    params: {<<: *large, tile_m: 64, tile_n: 16, item_m: 4, threads: 64, timing: [8, 3.7, 0.51, 0, 0.061]}
  - <<: *tiled
    name: tiled_any
    when: *offered
    params: {<<: *medium, wide: false, item_m: 4, threads: 256, timing: [16, 3.7, 0.35, 0.5, 0.5]}
  - <<: *tiled
    name: tiled_row
    classes: [amd, intel, apple, generic]
    when: [*offered, *common, rows <= 2]
    params: {core: thin, wide: false, tile_m: 1, tile_n: 16, tile_k: 512, threads: 256, timing: [3, 2, 0.05, 0.05, 1]}
  - &matrix
    <<: *tiled
    name: matrix_128x128
    precisions: [mixed, f16]
    needs: [cooperative_matrix, subgroups]
    when:
      - ${require("kernels.tiled.desktop").offers_matrices(_ENV)} && phased
      - *vectors
      - src.row_alignment >= 16 && tap_depth % 8 == 0 && (batches == 1 || columns % 8 == 0)
    let: {<<: *lets, threads: warps * device.wave_size}
    params: &large_matrix
      {core: cooperative, wide: true, timing: [4, 4.1, 0.3, 3, 0.68],
       matrix_m: 16, matrix_n: 16, matrix_k: 16, least_wave: 32,
       tile_m: 128, tile_n: 128, tile_k: 64, item_m: 64, item_n: 64, warps: 4}
  - <<: *matrix
    name: matrix_64x64
    params: &medium_matrix
      {<<: *large_matrix, tile_m: 64, tile_n: 64, item_m: 32, item_n: 32, timing: [16, 3.3, 0.26, 0.75, 0.32]}
  - <<: *matrix
    name: matrix_16x32
    params:
      {<<: *large_matrix, tile_m: 16, tile_n: 32, tile_k: 128, item_m: 16, item_n: 32, timing: [16, 3.2, 0.15, 0.05, 0.28]}
  # Intel's shape, from Xe2 on. Its timing is a guess, which only has to beat the tiles.
  - <<: *matrix
    name: matrix_xe2
    classes: [intel]
    params: {<<: *medium_matrix, matrix_m: 8, item_m: 16, warps: 8, timing: [16, 3.3, 0.26, 0.75, 0.5]}
---
kiln: 1
op: desktop_depthwise_conv2d
abstract: true
variants:
  - &depthwise
    name: dense_depthwise_3x3
    classes: [amd, intel, apple, generic]
    storages: [dense]
    needs: [local_memory]
    when: [&suits "src.count > 0 && blocks < 1 << 29 && depthwise && src.aligned", kernel_w == 3, kernel_h == 3]
    params: {block_x: 1, block_y: 1, span: 1}
    let: {pitch: "round_up(outputs, 8)", lines: reduction, blocks: dst.slices * pixels}
    scratch:
      packed: {type: buffer, of: float, length: (lines + 1) * pitch}
    steps:
      - name: pack
        grid: {column: pitch, line: lines + 1}
        template: kernels/tiled/pack.cl
        largest_literal: 0
      - name: depthwise
        grid: {i: blocks}
        workgroup: [128]
        template: kernels/tiled/depthwise.cl
  - {<<: *depthwise, name: dense_depthwise, when: *suits}
