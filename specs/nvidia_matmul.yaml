# The nvidia class's matrix products, which the ops in matmul.yaml take in by name. The cheapest that suits
# is taken. Each `timing` was fitted on an H200, by tests/bench/fit_costs.py.
#
# These are kernels/tiled/product.cl with one of its cores: `fma` for floats, `thin` for a row or two, and
# for halves `wgmma` on Hopper and `mma` on other tensor cores. `_at` and `_bt` are for a transposed operand.
kiln: 1
op: nvidia_matmul
abstract: true
variants:
  - &fma
    name: fma_128x64
    params: &fma_params
      {core: fma, a_along: k, b_along: row, wide: true, tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8,
       item_n: 8, threads: 128, stages: 2, timing: [16, 2.43, 0.106, 0.56, 0.694]}
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - &fits reduction > 0 && max(rows, columns, reduction) < 1 << 29
      - &a_plain a_k_stride == 1 && !transpose_a && a.aligned
      - &b_plain b_column_stride == 1 && !transpose_b && b.aligned
      - dst.aligned
    cost: ${require("kernels.tiled.cost").product(params)}
    steps:
      - &multiply
        name: multiply
        grid: {worker: jobs * threads}
        guard: false
        workgroup: [threads]
        template: kernels/tiled/matmul.cl
  - <<: *fma
    name: fma_64x64
    params: {<<: *fma_params, tile_m: 64, timing: [16, 1.86, 0.116, 0.64, 0.379]}
    tune:
      - {tile_m: 128, tile_n: 128, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 4, item_n: 4, threads: 256, stages: 2}
  - <<: *fma
    name: fma_32x64
    params: {<<: *fma_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [12, 2.26, 0.204, 0.283, 0.376]}
  - <<: *fma
    name: fma_64x32
    params:
      {<<: *fma_params, tile_m: 64, tile_n: 32, tile_k: 64, threads: 256, stages: 1,
       timing: [16, 3.5, 0.1, 1, 0.82]}
  - <<: *fma
    name: fma_32x32
    params:
      {<<: *fma_params, tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [5, 2.29, 0.321, 0, 0.426]}
    tune:
      - {tile_m: 32, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 8, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
  - <<: *fma
    name: fma_8x32
    params:
      {<<: *fma_params, tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256,
       timing: [16, 1.34, 0.282, 0.333, 0.342]}
  - &fma_bt
    <<: *fma
    name: fma_128x64_bt
    params: &fma_bt_params {<<: *fma_params, b_along: k, timing: [12, 3.88, 0.217, 0.921, 0.692]}
    when: [*fits, *a_plain, &b_turned b_k_stride == 1 && transpose_b && b.aligned]
  - <<: *fma_bt
    name: fma_32x64_bt
    params: {<<: *fma_bt_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [16, 3.7, 0.213, 0.21, 0.389]}
  - <<: *fma_bt
    name: fma_16x32_bt
    params:
      {<<: *fma_bt_params, tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [16, 4.22, 0.0179, 0.0623, 0.279]}
  - <<: *fma
    name: fma_64x64_at
    params: {<<: *fma_params, a_along: row, tile_m: 64, timing: [12, 3.35, 0.0655, 0.437, 0.356]}
    when: [*fits, &a_turned a_row_stride == 1 && transpose_a && a.aligned, *b_plain]
  # Too few tiles for the device: the depth is cut into parts.
  - &fma_parted
    <<: *fma
    name: fma_64x64_parted
    params: &fma_parted_params {<<: *fma_params, tile_m: 64, threads: 64, crowd: 7, timing: [6, 1.79, 0.387, 0, 0.296]}
    when: [*fits, *a_plain, *b_plain, parts > 1]
    scratch: &partials
      partials: &partial_sums {type: buffer, of: float, length: parts * part_length}
    steps: [*multiply, &join {<<: *multiply, name: join, params: {core: join}}]
  - <<: *fma_parted
    name: fma_64x64_at_parted
    params: {<<: *fma_parted_params, a_along: row, timing: [6, 1.79, 0.387, 0, 0.296]}
    when: [*fits, *a_turned, *b_plain, parts > 1]
  # A large product repays two more dispatches that copy its operands into shape.
  - &fma_padded
    <<: *fma
    name: fma_padded
    params: &fma_padded_params
      {core: fma, tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2,
       padded: true, timing: [16, 4.69, 0.106, 0.577, 0.38]}
    when: *fits
    cost: &padded_cost ${require("kernels.tiled.cost").padded(params)}
    let: &padded_k {padded_k: "round_up(reduction, 16)", a_sets: a.batch * a.depth * a.height}
    scratch: &copies
      a_padded:
        type: tensor
        of: FLT
        storage: dense
        rank: a.rank
        shape: "i == a.rank - 1 ? padded_k : i == a.rank - 2 ? rows : a.shape[i]"
      b_padded:
        type: tensor
        of: FLT
        storage: dense
        rank: b.rank
        shape: "i == b.rank - 1 ? padded_k : i == b.rank - 2 ? columns : b.shape[i]"
    steps:
      - &pad_a
        name: pad_a
        params: {side: a}
        grid: {worker: "ceil_div(padded_k, 64) * 256", band: "ceil_div(rows, 64)", set: a_sets}
        guard: false
        workgroup: [256, 1, 1]
        template: kernels/tiled/pad.cl
      - &pad_b
        <<: *pad_a
        name: pad_b
        params: {side: b}
        grid: {worker: "ceil_div(padded_k, 64) * 256", band: "ceil_div(columns, 64)", set: weight_sets}
      - *multiply
  - <<: *fma_padded
    name: fma_128x64_padded
    params: {<<: *fma_padded_params, tile_m: 128, timing: [16, 6.55, 0.12, 0.639, 0.708]}
  # An operand that is not wide is loaded one element at a time, so it may have any strides and sizes.
  - &any
    <<: *fma
    name: any_128x64
    params: &any_params {<<: *fma_params, wide: false, timing: [3, 3.68, 0.353, 0, 0.712]}
    when: *fits
  - <<: *any
    name: any_64x64
    params: {<<: *any_params, tile_m: 64, timing: [6, 4.18, 0.218, 0.341, 0.446]}
  - <<: *any
    name: any_32x64
    params: {<<: *any_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [12, 4.02, 0.305, 0.313, 0.503]}
  - <<: *any
    name: any_8x64
    params: {<<: *any_params, tile_m: 8, tile_k: 32, item_m: 4, item_n: 4, timing: [16, 4.16, 0.297, 0.0672, 0.233]}
  - <<: *any
    name: any_16x32
    params:
      {<<: *any_params, tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [16, 3.62, 0.209, 0.291, 0.401]}
    precisions: [f32, mixed, f16]
  - <<: *any
    name: any_32x64_bt
    params: {<<: *any_params, b_along: k, tile_m: 32, tile_k: 32, item_n: 4, timing: [16, 3.87, 0.16, 0.204, 0.471]}
    when: [*fits, b_k_stride == 1]
  # Only a is wide in these, since b's lines are too short or of any length.
  - <<: *fma
    name: fma_64x16_narrow
    params:
      {<<: *fma_params, wide: a, tile_m: 64, tile_n: 16, tile_k: 32, item_m: 4, item_n: 4,
       timing: [12, 4.38, 0.0981, 0.0395, 0.259]}
    when: [*fits, *a_plain]
  - <<: *fma
    name: fma_32x4_narrow
    params:
      {<<: *fma_params, wide: a, tile_m: 32, tile_n: 4, tile_k: 128, item_m: 4, item_n: 4, threads: 256,
       timing: [6, 0, 0.107, 0.161, 0.724]}
    when: [*fits, *a_plain, columns <= 4]
  - <<: *fma
    name: fma_64x64_ragged
    params: {<<: *fma_params, wide: a, tile_m: 64, timing: [6, 4.68, 0.087, 0.377, 0.419]}
    when: [*fits, *a_plain]
  - &thin
    <<: *fma
    name: thin
    params: &thin_params
      {core: thin, a_along: k, b_along: row, wide: true, tile_m: 1, tile_n: 16, tile_k: 512, threads: 256,
       timing: [12, 2.65, 0, 0.718, 0.739]}
    precisions: [f32, mixed, f16]
    when: [*fits, *a_plain, *b_plain, dst.aligned, rows <= 2]
  - <<: *thin
    name: thin_bt
    params: {<<: *thin_params, b_along: k, tile_n: 8, tile_k: 1024, timing: [8, 3.6, 0, 0.0402, 0.401]}
    when: [*fits, *a_plain, *b_turned, dst.aligned, rows <= 2]
  - &mma
    <<: *fma
    name: mma_128x128
    params: &mma_params
      {core: mma, a_along: k, b_along: row, wide: true, tile_m: 128, tile_n: 128, tile_k: 32, item_m: 64,
       item_n: 64, threads: 128, stages: 3, timing: [6, 1.4, 0.154, 2.53, 0.254]}
    precisions: [mixed]
    needs: [ptx, sm80]
    when:
      - *fits
      - *a_plain
      - *b_plain
      - &a_runs a.row_alignment >= 16 && a.channels % 8 == 0
      - &b_runs b.row_alignment >= 16 && b.channels % 8 == 0
  - <<: *mma
    name: mma_64x64
    params: {<<: *mma_params, tile_m: 64, tile_n: 64, tile_k: 64, item_n: 32, timing: [8, 2.73, 0.0559, 0.467, 0.213]}
    tune:
      - {tile_m: 128, tile_n: 64, tile_k: 32, item_m: 64, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 64, tile_n: 64, tile_k: 32, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
  - <<: *mma
    name: mma_32x64
    params:
      {<<: *mma_params, tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, stages: 4,
       timing: [16, 2.55, 0.0339, 0.245, 0.15]}
  - &mma_bt
    <<: *mma
    name: mma_128x128_bt
    params: &mma_bt_params {<<: *mma_params, b_along: k, timing: [2, 1.8, 0.146, 2.59, 0.259]}
    when: &bt_runs [*fits, *a_plain, *b_turned, *a_runs, *b_runs]
  - <<: *mma_bt
    name: mma_32x64_bt
    params:
      {<<: *mma_bt_params, tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, stages: 4,
       timing: [16, 3.6, 0, 0.344, 0.137]}
  - <<: *mma
    name: mma_16x64_deep
    params:
      {<<: *mma_params, tile_m: 16, tile_n: 64, tile_k: 256, item_m: 16, item_n: 32, threads: 256, stages: 4,
       timing: [3, 1.98, 0, 0.832, 0.529]}
    needs: &deep [ptx, sm80, large_local_memory]
  - <<: *mma_bt
    name: mma_16x32_deep_bt
    params:
      {<<: *mma_bt_params, tile_m: 16, tile_n: 32, tile_k: 256, item_m: 16, item_n: 32, threads: 256,
       stages: 4, timing: [16, 2.44, 0, 0.682, 0.292]}
    needs: *deep
  - <<: *fma_padded
    name: mma_padded
    params:
      {core: mma, tile_m: 128, tile_n: 64, tile_k: 32, item_m: 64, item_n: 32, threads: 128, stages: 4,
       padded: true, timing: [4, 6.54, 0.121, 0, 0.127]}
    precisions: [mixed]
    needs: [ptx, sm80]
  - <<: *mma
    name: mma_64x16_narrow
    params:
      {<<: *mma_params, wide: a, tile_m: 64, tile_n: 16, tile_k: 64, item_m: 16, item_n: 16, stages: 4,
       timing: [12, 3.75, 0.0702, 0.08, 0.186]}
    when: [*fits, *a_plain, *a_runs]
  - <<: *mma
    name: mma_64x128_ragged
    params: {<<: *mma_params, wide: a, tile_m: 64, item_n: 32, timing: [12, 3.26, 0.293, 1.76, 0.334]}
    when: [*fits, *a_plain, *a_runs]
  - <<: *mma
    name: mma_16x64_ragged
    params:
      {<<: *mma_params, wide: a, tile_m: 16, tile_n: 64, tile_k: 64, item_m: 16, item_n: 16, stages: 2,
       timing: [16, 4.1, 0.162, 0.0898, 0.368]}
    when: [*fits, *a_plain, *a_runs]
  - <<: *mma
    name: gather_64x64
    params:
      {<<: *mma_params, wide: false, tile_m: 64, tile_n: 64, item_m: 32, item_n: 32, stages: 2,
       timing: [16, 3.31, 0.386, 0.322, 0.328]}
    when: *fits
  - &wgmma
    <<: *mma
    name: wgmma_128x256
    params: &wgmma_params
      {core: wgmma, a_along: k, b_along: row, wide: true, tile_m: 128, tile_n: 256, tile_k: 64, threads: 384,
       loaders: 128, stages: 4, resident: 1, timing: [12, 2.63, 0, 2.12, 0.709]}
    needs: [ptx, wgmma, large_local_memory]
    let: {crew: "min(jobs, resident * device.compute_units)"}
    steps:
      - &uncovered
        <<: *multiply
        grid: {worker: crew * threads}
        substitutions:
          "//wgmma:": ""
          .target sm_90: .target sm_90a
          .reqntid: .minnctapersm ${resident} .reqntid
  - <<: *wgmma
    name: wgmma_128x128_turns
    params: {<<: *wgmma_params, tile_n: 128, stages: 6, alternate: true, timing: [6, 2.86, 0.0204, 1.26, 0.376]}
  - <<: *wgmma
    name: wgmma_64x128_turns
    params:
      {<<: *wgmma_params, tile_m: 64, tile_n: 128, stages: 8, alternate: true,
       timing: [16, 3.05, 0.00112, 0.494, 0.266]}
  - <<: *wgmma
    name: wgmma_128x64
    params: {<<: *wgmma_params, tile_n: 64, threads: 256, resident: 2, timing: [4, 3.48, 0, 0.237, 0.272]}
  - <<: *wgmma
    name: wgmma_64x64
    params:
      {<<: *wgmma_params, tile_m: 64, tile_n: 64, threads: 256, stages: 6, resident: 2,
       timing: [8, 3.19, 0.00086, 0.153, 0.183]}
  - &wgmma_bt
    <<: *wgmma
    name: wgmma_128x256_bt
    params: &wgmma_bt_params {<<: *wgmma_params, b_along: k, timing: [3, 3.24, 0, 1.61, 0.767]}
    when: *bt_runs
  - <<: *wgmma_bt
    name: wgmma_128x160_bt
    params: {<<: *wgmma_bt_params, tile_n: 160, stages: 5, timing: [4, 3.1, 0, 1.15, 0.502]}
  - <<: *wgmma_bt
    name: wgmma_128x128_bt
    params:
      {<<: *wgmma_bt_params, tile_n: 128, threads: 256, stages: 3, resident: 2,
       timing: [12, 2.22, 0.143, 1.87, 0.387]}
  - <<: *wgmma_bt
    name: wgmma_128x128_turns_bt
    params: {<<: *wgmma_bt_params, tile_n: 128, stages: 6, alternate: true, timing: [5, 2.5, 0.0227, 1.68, 0.387]}
  - <<: *wgmma_bt
    name: wgmma_64x64_bt
    params:
      {<<: *wgmma_bt_params, tile_m: 64, tile_n: 64, threads: 256, stages: 6, resident: 2,
       timing: [8, 4.12, 0, 0.107, 0.153]}
  - <<: *wgmma
    name: wgmma_128x128_at
    params:
      {<<: *wgmma_params, a_along: row, tile_n: 128, threads: 256, stages: 3, resident: 2,
       timing: [8, 2.72, 0.0326, 1.04, 0.375]}
    when: [*fits, *a_turned, *b_plain, *a_runs, *b_runs]
  - <<: *wgmma
    name: wgmma_128x256_at
    params: {<<: *wgmma_params, a_along: row, timing: [6, 2.51, 0, 3.01, 0.646]}
    when: [*fits, *a_turned, *b_plain, *a_runs, *b_runs]
  - &wgmma_parted
    <<: *wgmma
    name: wgmma_128x128_parted
    params: &wgmma_parted_params
      {<<: *wgmma_params, tile_n: 128, stages: 5, crowd: 1, timing: [1, 2.03, 0.215, 2.03, 0.215]}
    when: [*fits, *a_plain, *b_plain, *a_runs, *b_runs, parts > 1]
    scratch: *partials
    steps: [*uncovered, *join]
  - <<: *wgmma_parted
    name: wgmma_128x256_parted
    params: {<<: *wgmma_parted_params, tile_n: 256, stages: 4, timing: [1, 0, 0, 4.61, 0.873]}
  - <<: *wgmma_parted
    name: wgmma_128x128_bt_parted
    params: {<<: *wgmma_parted_params, b_along: k, timing: [1, 4.64, 0, 0, 0.329]}
    when: [*fits, *a_plain, *b_turned, *a_runs, *b_runs, parts > 1]
  - <<: *wgmma_parted
    name: wgmma_128x128_at_parted
    params: {<<: *wgmma_parted_params, a_along: row, timing: [1, 2.03, 0.215, 2.03, 0.215]}
    when: [*fits, *a_turned, *b_plain, *a_runs, *b_runs, parts > 1]
  - &wgmma_gather
    <<: *wgmma
    name: wgmma_gather_64x128
    params: &wgmma_gather_params
      {<<: *wgmma_params, wide: b, tile_m: 64, tile_n: 128, threads: 256, stages: 3, resident: 2,
       timing: [8, 3.72, 0.0895, 0.0284, 0.514]}
    when: [*fits, a_k_stride == 1, *b_plain, *b_runs]
  - <<: *wgmma_gather
    name: wgmma_gather_64x64
    params: {<<: *wgmma_gather_params, tile_n: 64, resident: 3, timing: [16, 3.44, 0.0951, 0.118, 0.432]}
  - &wgmma_padded
    <<: *wgmma
    name: wgmma_128x128_padded
    params: &wgmma_padded_params
      {core: wgmma, tile_m: 128, tile_n: 128, tile_k: 64, threads: 256, loaders: 128, stages: 3, resident: 2,
       padded: true, timing: [12, 5.14, 0.0901, 1.6, 0.37]}
    when: *fits
    cost: *padded_cost
    let: {<<: *padded_k, crew: "min(jobs, resident * device.compute_units)"}
    scratch: *copies
    steps: [*pad_a, *pad_b, *uncovered]
  - <<: *wgmma_padded
    name: wgmma_128x256_padded
    params:
      {<<: *wgmma_padded_params, tile_n: 256, threads: 384, stages: 4, resident: 1,
       timing: [6, 4.75, 0, 2.12, 0.709]}
  - <<: *wgmma_padded
    name: wgmma_128x64_padded
    params: {<<: *wgmma_padded_params, tile_n: 64, stages: 4, timing: [4, 5.06, 0, 0, 0.26]}
---
kiln: 1
op: nvidia_matmul_int8
abstract: true
variants:
  - name: mma_128x128
    classes: [nvidia]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - &fits reduction > 0 && max(rows, columns) < 1 << 25
      - ceil_div(rows, 128) * ceil_div(columns, 128) * batches >= 200 && rows > 64 && columns > 64
    params:
      {core: mma, padded: true,
       tile_m: 128, tile_n: 128, tile_k: 64, item_m: 64, item_n: 64, threads: 128, stages: 3}
    let: &padded_k {padded_k: "round_up(reduction, 16)"}
    scratch: &copies
      a_padded:
        type: tensor
        of: char
        storage: dense
        rank: a.rank
        shape: "i == a.rank - 1 ? padded_k : i == a.rank - 2 ? round_up(rows, 16) : a.shape[i]"
      b_padded:
        type: tensor
        of: char
        storage: dense
        rank: b.rank
        shape: "i == b.rank - 1 ? padded_k : i == b.rank - 2 ? round_up(columns, 16) : b.shape[i]"
      a_sums: {type: buffer, of: uint, length: a_padded.count / padded_k}
      b_sums: {type: buffer, of: uint, length: b_padded.count / padded_k}
    steps: &steps
      - name: pad_a
        params: {side: a}
        grid: {worker: a_padded.width * 16, set: a.batch * a.depth * a.height}
        guard: false
        workgroup: [256, 1]
        template: kernels/tiled/pad_bytes.cl
      - name: pad_b
        params: {side: b}
        grid: {worker: b_padded.width * 16, set: b.batch * b.depth * b.height}
        guard: false
        workgroup: [256, 1]
        template: kernels/tiled/pad_bytes.cl
      - name: multiply
        grid: {worker: jobs * threads}
        guard: false
        workgroup: [threads]
        template: kernels/tiled/matmul.cl
  - name: mma_64x64
    classes: [nvidia]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
    params:
      {core: mma, padded: true,
       tile_m: 64, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
    let: *padded_k
    scratch: *copies
    steps: *steps
