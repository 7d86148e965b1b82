# The nvidia class's convolutions, which the ops in conv.yaml and matmul.yaml take in by name. The cheapest
# that suits is taken. Each `timing` was fitted on an H200, by tests/bench/fit_costs.py.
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
      {core: fma, wide: true, tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128,
       stages: 2, timing: [5, 3.77, 0.218, 0.389, 0.688]}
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
        # Small layers lose nothing by sharing a kernel in floats, but do in halves.
        largest_literal: "src.element_size == 4 && batches * rows * columns * reduction <= 1 << 22 ? 1 : -1"
  - <<: *fma
    name: fma_64x64
    params: {<<: *fma_params, tile_m: 64, timing: [16, 3.12, 0.124, 0.646, 0.387]}
    tune:
      - {tile_m: 128, tile_n: 128, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 4, item_n: 4, threads: 256, stages: 2}
  - <<: *fma
    name: fma_32x64
    params: {<<: *fma_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [16, 3.07, 0.177, 0.393, 0.415]}
  - <<: *fma
    name: fma_32x32
    params:
      {<<: *fma_params, tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [16, 2.72, 0.19, 0.445, 0.481]}
    tune:
      - {tile_m: 32, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 8, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
  - <<: *fma
    name: fma_16x32
    params:
      {<<: *fma_params, tile_m: 16, tile_n: 32, tile_k: 128, item_n: 4, threads: 256, stages: 1,
       timing: [16, 2.78, 0.0864, 0.733, 0.535]}
  - <<: *fma
    name: fma_8x32
    params:
      {<<: *fma_params, tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256,
       timing: [16, 2.79, 0.131, 0.33, 0.341]}
  - <<: *fma
    name: fma_128x32
    params: {<<: *fma_params, tile_n: 32, item_n: 4, timing: [12, 2.9, 0.183, 0.409, 0.407]}
  - <<: *fma
    name: fma_128x16
    params: {<<: *fma_params, tile_n: 16, item_n: 4, threads: 64, timing: [16, 4.22, 0.223, 0.063, 0.246]}
  - <<: *fma
    name: fma_64x8
    params:
      {<<: *fma_params, tile_m: 64, tile_n: 8, item_m: 4, item_n: 4, threads: 32,
       timing: [16, 2.25, 0.342, 0, 0.0824]}
  # Too few tiles for the device: the depth is cut into parts.
  - <<: *fma
    name: fma_64x64_parted
    params: {<<: *fma_params, tile_m: 64, threads: 64, crowd: 7, timing: [6, 1.72, 0.413, 0, 0.297]}
    when: [*fits, *vectors, &parted parts > 1 && phases == 1]
    scratch: &partials
      packed: *packed
      partials: {type: buffer, of: float, length: parts * part_length}
    steps: [*pack, *multiply, &join {<<: *multiply, name: join, params: {core: join}}]
  # Those that are not wide load one element at a time, so they suit any strides and any number of channels.
  - &any
    <<: *fma
    name: any_128x32
    params: &any_params {<<: *fma_params, tile_n: 32, item_n: 4, wide: false, timing: [16, 3.56, 0.155, 0.429, 0.548]}
    when: *fits
  - <<: *any
    name: any_128x64
    params: {<<: *any_params, tile_n: 64, item_n: 8, timing: [16, 4.12, 0.196, 0.824, 0.883]}
  - <<: *any
    name: any_128x16
    params: {<<: *any_params, tile_n: 16, threads: 64, timing: [16, 3.92, 0.385, 0.321, 0.379]}
  - <<: *any
    name: any_32x64
    params:
      {<<: *any_params, tile_m: 32, tile_n: 64, tile_k: 32, item_m: 4, threads: 256,
       timing: [16, 2.95, 0.163, 0.517, 0.498]}
    precisions: [f32, mixed, f16]
  - <<: *fma
    name: thin
    params:
      {core: thin, tile_m: 1, tile_n: 16, tile_k: 512, threads: 256, wide: false,
       timing: [1, 2.7, 0.424, 0, 0.424]}
    precisions: [f32, mixed, f16]
    when: [*fits, rows <= 2]
  - &mma
    <<: *fma
    name: mma_128x128
    params: &mma_params
      {core: mma, b_along: k, wide: true, tile_m: 128, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64,
       threads: 128, stages: 3, timing: [4, 2.93, 0.146, 1.7, 0.299]}
    precisions: [mixed]
    needs: [ptx, sm80]
    when: [*fits, &src_runs "src.row_alignment >= 16 && src.strides[-1] == 1 && tap_depth % 8 == 0"]
    let: &by_column {<<: *by_line, lines: "round_up(phase_depth, 64)"}
  - <<: *mma
    name: mma_64x64
    params: {<<: *mma_params, tile_m: 64, tile_n: 64, tile_k: 64, item_n: 32, timing: [12, 3.18, 0.0781, 0.639, 0.202]}
    tune:
      - {tile_m: 128, tile_n: 64, tile_k: 32, item_m: 64, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 64, tile_n: 64, tile_k: 32, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
  - <<: *mma
    name: mma_32x64
    params:
      {<<: *mma_params, tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, stages: 4,
       timing: [16, 3.6, 0.0256, 0.275, 0.133]}
  - <<: *mma
    name: mma_16x32
    params:
      {<<: *mma_params, tile_m: 16, tile_n: 32, tile_k: 128, item_m: 16, item_n: 32, threads: 256, stages: 4,
       timing: [12, 3.61, 0.0107, 0.241, 0.139]}
  - <<: *mma
    name: mma_128x32
    params: {<<: *mma_params, tile_n: 32, item_m: 32, item_n: 32, timing: [16, 3.59, 0.0162, 0.42, 0.145]}
  - <<: *mma
    name: direct_128x16
    params:
      {core: direct, b_along: k, wide: true, tile_m: 128, tile_n: 16, tile_k: 32, item_m: 32, threads: 128,
       timing: [16, 3.45, 0.293, 0.157, 0.104]}
  - <<: *mma
    name: direct_256x8
    params:
      {core: direct, b_along: k, wide: true, tile_m: 256, tile_n: 8, tile_k: 32, item_m: 64, threads: 128,
       timing: [12, 3.74, 0.458, 0.26, 0.179]}
  - &mma_deep
    <<: *mma
    name: mma_16x32_deep
    params: &mma_deep_params
      {<<: *mma_params, tile_m: 16, tile_n: 32, tile_k: 256, item_m: 16, item_n: 32, threads: 256, stages: 4,
       timing: [12, 3.17, 0, 0.512, 0.253]}
    needs: [ptx, sm80, large_local_memory]
  - <<: *mma_deep
    name: mma_16x64_deep
    params: {<<: *mma_deep_params, tile_n: 64, tile_k: 128, stages: 5, timing: [16, 3.1, 0.0266, 0.504, 0.207]}
  - &gather
    <<: *mma
    name: gather_64x64
    params: &gather_params
      {<<: *mma_params, wide: false, tile_m: 64, tile_n: 64, item_m: 32, item_n: 32, stages: 2,
       timing: [16, 3.2, 0.161, 0.308, 0.28]}
    when: *fits
  - <<: *gather
    name: gather_32x64
    params: {<<: *gather_params, tile_m: 32, tile_k: 64, item_n: 16, timing: [16, 3.23, 0.195, 0.173, 0.285]}
  - <<: *gather
    name: direct_any_128x16
    params:
      {core: direct, b_along: k, wide: false, tile_m: 128, tile_n: 16, tile_k: 32, item_m: 32, threads: 128,
       timing: [12, 3, 0.997, 0.00458, 0.463]}
  - <<: *gather
    name: direct_any_128x32
    params:
      {core: direct, b_along: k, wide: false, tile_m: 128, tile_n: 32, tile_k: 32, item_m: 32, threads: 128,
       timing: [16, 3.02, 0.751, 0.274, 0.562]}
  - &wgmma
    <<: *mma
    name: wgmma_128x256
    params: &wgmma_params
      {core: wgmma, b_along: slab, wide: true, tile_m: 128, tile_n: 256, tile_k: 64, threads: 384,
       loaders: 128, stages: 4, resident: 1, timing: [16, 2.38, 0, 2.04, 0.71]}
    needs: [ptx, wgmma, large_local_memory]
    let:
      <<: *by_column
      slab: round_up(columns, tile_n)
      pitch: batches * slab
      crew: min(jobs, resident * device.compute_units)
    steps:
      - *pack
      - &uncovered
        <<: *multiply
        grid: {worker: crew * threads}
        substitutions:
          "//wgmma:": ""
          .target sm_90: .target sm_90a
          .reqntid: .minnctapersm ${resident} .reqntid
  - <<: *wgmma
    name: wgmma_128x160
    params: {<<: *wgmma_params, tile_n: 160, stages: 5, timing: [16, 2.61, 0, 1.46, 0.441]}
  - <<: *wgmma
    name: wgmma_128x128
    params: {<<: *wgmma_params, tile_n: 128, threads: 256, stages: 3, resident: 2, timing: [16, 3.33, 0, 0.902, 0.392]}
  - <<: *wgmma
    name: wgmma_128x96
    params:
      {<<: *wgmma_params, tile_n: 96, threads: 256, stages: 3, resident: 2,
       timing: [16, 3.32, 0.00618, 0.72, 0.325]}
  - <<: *wgmma
    name: wgmma_128x64
    params: {<<: *wgmma_params, tile_n: 64, threads: 256, resident: 2, timing: [16, 3.3, 0, 0.62, 0.263]}
  - <<: *wgmma
    name: wgmma_128x32
    params:
      {<<: *wgmma_params, tile_n: 32, threads: 256, stages: 3, resident: 3,
       timing: [16, 3.56, 0.012, 0.326, 0.22]}
  - <<: *wgmma
    name: wgmma_64x192
    params:
      {<<: *wgmma_params, tile_m: 64, tile_n: 192, threads: 256, stages: 3, resident: 2,
       timing: [16, 3.43, 0, 0.601, 0.295]}
  - <<: *wgmma
    name: wgmma_64x64
    params:
      {<<: *wgmma_params, tile_m: 64, tile_n: 64, threads: 256, stages: 6, resident: 2,
       timing: [16, 3.76, 0, 0.245, 0.162]}
  - <<: *wgmma
    name: wgmma_256x64
    params:
      {<<: *wgmma_params, tile_m: 256, tile_n: 64, threads: 512, loaders: 256, stages: 3, cached: true,
       timing: [16, 2.58, 0, 1.46, 0.621]}
  - <<: *wgmma
    name: wgmma_64x256_turns
    params: {<<: *wgmma_params, tile_m: 64, stages: 5, alternate: true, timing: [16, 3.32, 0, 0.839, 0.348]}
  - <<: *wgmma
    name: wgmma_128x128_turns
    params: {<<: *wgmma_params, tile_n: 128, stages: 6, alternate: true, timing: [16, 3.21, 0, 1.04, 0.37]}
  - <<: *wgmma
    name: wgmma_64x128_turns
    params:
      {<<: *wgmma_params, tile_m: 64, tile_n: 128, stages: 8, alternate: true,
       timing: [16, 3.47, 0, 0.507, 0.222]}
  - &wgmma_parted
    <<: *wgmma
    name: wgmma_128x128_parted
    params: &wgmma_parted_params
      {<<: *wgmma_params, tile_n: 128, threads: 512, loaders: 256, stages: 5, crowd: 1,
       timing: [1, 3.97, 0, 0, 0.413]}
    when: [*fits, *src_runs, *parted]
    scratch: *partials
    steps: [*pack, *uncovered, *join]
  - <<: *wgmma_parted
    name: wgmma_64x128_parted
    params:
      {<<: *wgmma_parted_params, tile_m: 64, threads: 256, loaders: 128, stages: 4, resident: 2, crowd: 2,
       timing: [2, 3.25, 0, 0, 0.33]}
  - &wgmma_gather
    <<: *wgmma
    name: wgmma_gather_64x256
    params: &wgmma_gather_params
      {<<: *wgmma_params, wide: false, tile_m: 64, loaders: 256, timing: [16, 2.73, 0, 1.24, 0.744]}
    when: *fits
  - <<: *wgmma_gather
    name: wgmma_gather_64x128
    params:
      {<<: *wgmma_gather_params, tile_n: 128, threads: 256, loaders: 128, stages: 3, resident: 2,
       timing: [16, 3.21, 0.122, 0.401, 0.563]}
  - <<: *wgmma_gather
    name: wgmma_gather_64x64
    params:
      {<<: *wgmma_gather_params, tile_n: 64, threads: 256, loaders: 128, stages: 3, resident: 3,
       timing: [16, 3.15, 0.145, 0.298, 0.478]}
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
    params: {block_x: 1, block_y: 1, span: 1, timing: [16, 2.5, 0.137, 0, 0.00732]}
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
        largest_literal: "src.element_size == 4 && batches * rows * columns * reduction <= 1 << 22 ? 1 : -1"
  - <<: *depthwise
    name: depthwise_vectors_3x3
    params: {block_x: 1, block_y: 1, span: 1, timing: [1, 0, 0, 0, 0.0311]}
    when: [*fits, depthwise, src.aligned, kernel_w == 3, kernel_h == 3]
  - <<: *depthwise
    name: depthwise_any
    params: {block_x: 2, block_y: 1, span: 1, timing: [16, 3.86, 0.0636, 0, 0.0218]}
    when: [*fits, depthwise]
  - <<: *depthwise
    name: depthwise_3x3
    params: {block_x: 4, block_y: 2, span: 3, timing: [16, 0, 1.29, 0.0648, 0.194]}
    when:
      - *fits
      - &vectors depthwise && src.aligned && dst.aligned && dilation_x == 1
      - kernel_w == 3 && kernel_h == 3
      - &stride_1 stride_x == 1 && stride_y == 1 && dilation_y == 1
  - <<: *depthwise
    name: depthwise_3x3_s2
    params: {block_x: 2, block_y: 2, span: 3, timing: [8, 0, 1.41, 0.052, 0.156]}
    when:
      - *fits
      - *vectors
      - kernel_w == 3 && kernel_h == 3
      - stride_x == 2 && stride_y == 2 && dilation_y == 1
  - <<: *depthwise
    name: depthwise_7x7
    params: {block_x: 7, block_y: 1, span: 7, timing: [6, 0.125, 0.872, 0.0238, 0.166]}
    when: [*fits, *vectors, "kernel_w == 7 && kernel_h == 7", *stride_1]
  - <<: *depthwise
    name: depthwise_long
    params: {block_x: 8, block_y: 1, span: 8, timing: [8, 3.84, 0.22, 0.114, 0.247]}
    when: [*fits, *vectors, stride_x == 1]
  - <<: *depthwise
    name: depthwise_1d
    params: {block_x: 8, block_y: 1, span: 4, timing: [8, 4.27, 0.129, 0.0819, 0.133]}
    when: [*fits, *vectors, stride_x == 1]
  - <<: *depthwise
    name: depthwise_long_s2
    params: {block_x: 4, block_y: 1, span: 4, timing: [8, 3.59, 0, 0.15, 0.173]}
    when: [*fits, *vectors, stride_x == 2]
  - <<: *depthwise
    name: grouped
    params: {block_x: 4, block_y: 1, span: 1, timing: [8, 1.75, 0.152, 0.0423, 0.00786]}
    when: [*fits, &slices groups > 1 && group_in % 4 == 0 && group_out % 4 == 0 && src.aligned]
  - <<: *depthwise
    name: grouped_3x3
    params: {block_x: 7, block_y: 1, span: 3, timing: [3, 3.61, 0.12, 0, 0.0596]}
    when: [*fits, *slices, dst.aligned, kernel_w == 3, stride_x == 1, dilation_x == 1]
