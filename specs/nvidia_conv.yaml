# The nvidia class's convolutions, which the ops in conv.yaml and matmul.yaml take in by name. The cheapest
# that suits is taken. Each `timing` was fitted on an H100, by tests/bench/fit_costs.py.
#
# These are kernels/tiled/product.cl with one of its cores: `fma` for floats, `thin` for a row or two, and
# for halves `wgmma` on Hopper and `mma` on other tensor cores.
kiln: 1
op: nvidia_conv2d
abstract: true
variants:
  - &fma
    name: fma_128x64
    params: &fma_params
      {wide: true, core: fma, tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128,
       stages: 2, timing: [4, 5.07, 0.188, 0.236, 0.691]}
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - &fits phased && reduction > 0 && max(rows, columns, reduction) < 1 << 29
      - &vectors src.aligned && src.strides[-1] == 1 && tap_depth % 4 == 0
    cost: ${require("kernels.tiled.cost").product(params)}
    let: &by_line
      rows: phase_rows
      pitch: round_up(batches * columns, 8)
      lines: phase_depth
    scratch:
      packed: &packed {type: buffer, length: (phases * lines + 1) * pitch}
    steps:
      - &pack
        name: pack
        grid: {column: pitch, line: phases * lines + 1}
        template: kernels/tiled/pack.cl
        largest_literal: 0
      - &multiply
        name: multiply
        grid: {worker: jobs * threads}
        guard: false
        workgroup: [threads]
        template: kernels/tiled/weighted.cl
  - <<: *fma
    name: fma_64x64
    params: {<<: *fma_params, tile_m: 64, timing: [8, 3.56, 0.105, 0.707, 0.386]}
  - <<: *fma
    name: fma_32x64
    params: {<<: *fma_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [16, 3.8, 0.19, 0.388, 0.414]}
  - <<: *fma
    name: fma_32x32
    params:
      {<<: *fma_params, tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [8, 4.17, 0.151, 0.246, 0.497]}
  - <<: *fma
    name: fma_16x32
    params:
      {<<: *fma_params, tile_m: 16, tile_n: 32, tile_k: 128, item_n: 4, threads: 256, stages: 1,
       timing: [16, 2.57, 0.269, 0.958, 0.541]}
  - <<: *fma
    name: fma_8x32
    params:
      {<<: *fma_params, tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256,
       timing: [16, 3.34, 0.229, 0.397, 0.366]}
  - <<: *fma
    name: fma_128x32
    params: {<<: *fma_params, tile_n: 32, item_n: 4, timing: [8, 3.35, 0.235, 0.502, 0.401]}
  - <<: *fma
    name: fma_128x16
    params: {<<: *fma_params, tile_n: 16, item_n: 4, threads: 64, timing: [16, 3.33, 0.373, 0.306, 0.231]}
  - <<: *fma
    name: fma_64x8
    params:
      {<<: *fma_params, tile_m: 64, tile_n: 8, item_m: 4, item_n: 4, threads: 32,
       timing: [16, 2.72, 0.335, 0.0378, 0.0788]}
  # Too few tiles for the device: the depth is cut into parts.
  - <<: *fma
    name: fma_64x64_parted
    params:
      {<<: *fma_params, tile_m: 64, threads: 64, crowd: 7, timing: [6, 4.62, 0.389, 0, 0.319]}
    when: [*fits, *vectors, &parted parts > 1 && phases == 1]
    scratch: &partials
      packed: *packed
      partials: {type: buffer, of: float, length: parts * part_length}
    steps: &joined [*pack, *multiply, &join {<<: *multiply, name: join, params: {core: join}}]
  # Those that are not wide load one element at a time, so they suit any strides and any number of channels.
  - &any
    <<: *fma
    name: any_128x32
    params: &any_params
      {<<: *fma_params, tile_n: 32, item_n: 4, wide: false, timing: [8, 7.66, 0.0739, 0.0513, 0.581]}
    when: *fits
  - <<: *any
    name: any_32x64
    params:
      {<<: *any_params, tile_m: 32, tile_n: 64, tile_k: 32, item_m: 4, threads: 256,
       timing: [16, 3.23, 0.229, 0.594, 0.518]}
    precisions: [f32, mixed, f16]
  - <<: *fma
    name: thin
    params:
      {core: thin, tile_m: 1, tile_n: 16, tile_k: 512, threads: 256, wide: false,
       timing: [3, 2, 0.05, 0.051, 1.3]}
    precisions: [f32, mixed, f16]
    when: [*fits, rows <= 2]
  - &mma
    <<: *fma
    name: mma_128x128
    params: &mma_params
      {<<: *fma_params, b_along: k, core: mma, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64, stages: 3,
       timing: [2, 4.06, 0.199, 1.36, 0.184]}
    precisions: [mixed]
    needs: [ptx, sm80]
    when: [*fits, &src_runs "src.row_alignment >= 16 && src.strides[-1] == 1 && tap_depth % 8 == 0"]
    let: &by_column {<<: *by_line, lines: "round_up(phase_depth, 64)"}
  - <<: *mma
    name: mma_64x64
    params:
      {<<: *mma_params, tile_m: 64, tile_n: 64, tile_k: 64, item_n: 32,
       timing: [8, 4.79, 0.00969, 0.36, 0.204]}
  - <<: *mma
    name: mma_32x64
    params:
      {<<: *mma_params, tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, stages: 4,
       timing: [12, 5.01, 0.027, 0.145, 0.13]}
  - <<: *mma
    name: mma_16x32
    params:
      {<<: *mma_params, tile_m: 16, tile_n: 32, tile_k: 128, item_m: 16, item_n: 32, threads: 256, stages: 4,
       timing: [16, 4.38, 0.0349, 0.0802, 0.173]}
  - <<: *mma
    name: mma_128x32
    params: {<<: *mma_params, tile_n: 32, item_m: 32, item_n: 32, timing: [16, 4.82, 0.11, 0.372, 0.181]}
  - <<: *mma
    name: mma_128x16
    params: {<<: *mma_params, tile_n: 16, item_m: 32, item_n: 16, timing: [16, 4.24, 0.176, 0.0639, 0.146]}
  - <<: *mma
    name: mma_256x16
    params:
      {<<: *mma_params, tile_m: 256, tile_n: 16, item_n: 16, stages: 2, cached: true,
       timing: [16, 3.73, 0.246, 0.579, 0.222]}
  - <<: *mma
    name: mma_16x64_parted
    params:
      {<<: *mma_params, tile_m: 16, tile_n: 64, tile_k: 64, item_m: 16, item_n: 16, stages: 4, crowd: 4,
       timing: [2, 8.0, 0, 0, 0.183]}
    when: &parted_runs [*fits, *src_runs, *parted]
    scratch: *partials
    steps: *joined
  - <<: *mma
    name: mma_16x32_deep
    params:
      {<<: *mma_params, tile_m: 16, tile_n: 32, tile_k: 256, item_m: 16, item_n: 32, threads: 256, stages: 4,
       timing: [2, 2, 0.05, 0.084, 0.2]}
    needs: [ptx, sm80, large_local_memory]
  - &gather
    <<: *mma
    name: gather_128x64
    params: &gather_params
      {<<: *mma_params, wide: false, tile_n: 64, item_m: 32, stages: 2,
       timing: [8, 5.14, 0.252, 0.425, 0.509]}
    when: *fits
  - <<: *gather
    name: gather_128x32
    params: {<<: *gather_params, tile_n: 32, item_n: 32, timing: [16, 4.51, 0.2, 0.108, 0.506]}
  - <<: *gather
    name: gather_128x16
    params: {<<: *gather_params, tile_n: 16, item_n: 16, timing: [5, 2, 0.05, 0.19, 0.5]}
  - <<: *gather
    name: gather_32x64
    params:
      {<<: *gather_params, tile_m: 32, tile_k: 64, item_n: 16, timing: [16, 4.91, 0.28, 0.0943, 0.253]}
  - &wgmma
    <<: *mma
    name: wgmma_128x256
    params: &wgmma_params
      {b_along: k, wide: true, core: wgmma, tile_m: 128, tile_n: 256, tile_k: 64, threads: 256, stages: 4,
       overlap: 1, resident: 1, timing: [1, 0, 0, 6.51, 0.689]}
    needs: [ptx, wgmma, large_local_memory]
    let: {<<: *by_column, crew: "min(jobs, resident * device.compute_units)"}
    steps:
      - *pack
      - &uncovered
        <<: *multiply
        grid: {worker: crew * threads}
        substitutions: {"//wgmma:": "", ".target sm_90": ".target sm_90a"}
  - <<: *wgmma
    name: wgmma_128x192
    params: {<<: *wgmma_params, tile_n: 192, stages: 5, timing: [3, 0.2, 0, 5.18, 0.598]}
  - <<: *wgmma
    name: wgmma_128x128
    params:
      {<<: *wgmma_params, tile_n: 128, threads: 128, stages: 3, overlap: 0, resident: 2,
       timing: [2, 5.1, 0.128, 0, 0.373]}
  - <<: *wgmma
    name: wgmma_128x96
    params:
      {<<: *wgmma_params, tile_n: 96, stages: 3, overlap: 0, resident: 2, timing: [6, 3.83, 0, 1.37, 0.425]}
  - <<: *wgmma
    name: wgmma_128x64
    params:
      {<<: *wgmma_params, tile_n: 64, threads: 128, stages: 3, overlap: 0, resident: 3,
       timing: [5, 5.72, 0, 0.0808, 0.31]}
  - <<: *wgmma
    name: wgmma_64x64
    params:
      {<<: *wgmma_params, tile_m: 64, tile_n: 64, threads: 128, stages: 6, resident: 2,
       timing: [16, 4.64, 0, 0.671, 0.184]}
  - <<: *wgmma
    name: wgmma_128x128_parted
    params:
      {<<: *wgmma_params, tile_n: 128, threads: 128, stages: 3, overlap: 0, resident: 2, crowd: 2,
       timing: [2, 8.14, 0, 0, 0.251]}
    when: *parted_runs
    scratch: *partials
    steps: [*pack, *uncovered, *join]
  - <<: *wgmma
    name: wgmma_gather_128x256
    params:
      {<<: *wgmma_params, wide: false, stages: 3, overlap: 0, timing: [1, 2, 0.05, 2.2, 3.2]}
    when: *fits
---
# A fully connected layer is a convolution with a 1x1 kernel.
kiln: 1
op: nvidia_fully_connected
extends: nvidia_conv2d
abstract: true
---
kiln: 1
op: nvidia_depthwise_conv2d
abstract: true
variants:
  - &depthwise
    name: depthwise_vectors
    params: {block_x: 1, block_y: 1, span: 1, timing: [16, 3.54, 0, 0, 0.0135]}
    classes: [nvidia]
    storages: [dense]
    when: [&fits src.count > 0 && blocks < 1 << 29, depthwise, src.aligned]
    cost: ${require("kernels.tiled.cost").depthwise(params)}
    let:
      pitch: round_up(outputs, 8)
      lines: reduction
      blocks: dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height, block_y) * dst.depth * dst.batch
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
  - <<: *depthwise
    name: depthwise_vectors_3x3
    params: {block_x: 1, block_y: 1, span: 1, timing: [1, 0, 0, 0, 0.0342]}
    when: [*fits, depthwise, src.aligned, kernel_w == 3, kernel_h == 3]
  - <<: *depthwise
    name: depthwise_any
    params: {block_x: 2, block_y: 1, span: 1, timing: [12, 0, 0.748, 0.344, 0.00603]}
    when: [*fits, depthwise]
  - <<: *depthwise
    name: depthwise_3x3
    params: {block_x: 4, block_y: 2, span: 3, timing: [6, 0.0732, 0.658, 0, 0.0209]}
    when:
      - *fits
      - &vectors depthwise && src.aligned && dst.aligned && dilation_x == 1
      - kernel_w == 3 && kernel_h == 3
      - &stride_1 stride_x == 1 && stride_y == 1 && dilation_y == 1
  - <<: *depthwise
    name: depthwise_3x3_s2
    params: {block_x: 2, block_y: 2, span: 3, timing: [5, 0, 0.576, 0.000707, 0.00637]}
    when:
      - *fits
      - *vectors
      - kernel_w == 3 && kernel_h == 3
      - &stride_2 stride_x == 2 && stride_y == 2 && dilation_y == 1
  - <<: *depthwise
    name: depthwise_5x5
    params: {block_x: 4, block_y: 2, span: 5, timing: [4, 2, 0.022627416997969524, 0.4, 0.01714837540058069]}
    when: [*fits, *vectors, "kernel_w == 5 && kernel_h == 5", *stride_1]
  - <<: *depthwise
    name: depthwise_5x5_s2
    params: {block_x: 4, block_y: 1, span: 5, timing: [4, 2, 0.016, 0.2, 0.010556063286183155]}
    when: [*fits, *vectors, "kernel_w == 5 && kernel_h == 5", *stride_2]
  - <<: *depthwise
    name: depthwise_7x7
    params: {block_x: 7, block_y: 1, span: 7, timing: [4, 2, 0.01511857892036909, 0.35000000000000003, 0.015618115108490887]}
    when: [*fits, *vectors, "kernel_w == 7 && kernel_h == 7", *stride_1]
  - <<: *depthwise
    name: depthwise_long
    params: {block_x: 8, block_y: 1, span: 8, timing: [8, 6.38, 0.164, 0, 0.0321]}
    when: [*fits, *vectors, stride_x == 1]
  - <<: *depthwise
    name: depthwise_long_s2
    params: {block_x: 4, block_y: 1, span: 4, timing: [4, 2, 0.02, 0.2, 0.010556063286183155]}
    when: [*fits, *vectors, stride_x == 2]
  - <<: *depthwise
    name: grouped
    params: {block_x: 4, block_y: 1, span: 1, timing: [12, 5.86, 0, 0, 0.0248]}
    when: [*fits, &slices groups > 1 && group_in % 4 == 0 && group_out % 4 == 0 && src.aligned]
  - <<: *depthwise
    name: grouped_3x3
    params: {block_x: 7, block_y: 1, span: 3, timing: [12, 5.82, 0, 0, 0.0293]}
    when: [*fits, *slices, dst.aligned, kernel_w == 3, stride_x == 1, dilation_x == 1]
