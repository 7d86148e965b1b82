# The nvidia class's matrix products, which the ops in matmul.yaml take in by name. The cheapest that suits
# is taken. Each `timing` was fitted on an H100, by tests/bench/fit_costs.py.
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
      {a_along: k, b_along: row, wide: true, core: fma, tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8,
       item_n: 8, threads: 128, stages: 2, timing: [4, 3.04, 0.179, 0.841, 0.66]}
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
    params: {<<: *fma_params, tile_m: 64, timing: [3, 0, 0.262, 1.64, 0.281]}
  - <<: *fma
    name: fma_32x64
    params: {<<: *fma_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [6, 2.76, 0.277, 0.445, 0.356]}
  - <<: *fma
    name: fma_32x32
    params:
      {<<: *fma_params, tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [3, 3.84, 0.648, 0, 0.253]}
  - <<: *fma
    name: fma_8x32
    params:
      {<<: *fma_params, tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256,
       timing: [5, 3.53, 0.627, 0, 0.22]}
  - &fma_bt
    <<: *fma
    name: fma_128x64_bt
    params: &fma_bt_params {<<: *fma_params, b_along: k, timing: [12, 8.62, 0.0811, 0, 0.717]}
    when: [*fits, *a_plain, &b_turned b_k_stride == 1 && transpose_b && b.aligned]
  - <<: *fma_bt
    name: fma_32x64_bt
    params: {<<: *fma_bt_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [16, 6.89, 0.0488, 0, 0.409]}
  - <<: *fma_bt
    name: fma_16x32_bt
    params:
      {<<: *fma_bt_params, tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [12, 6.05, 0.0764, 0, 0.277]}
  - <<: *fma
    name: fma_64x64_at
    params: {<<: *fma_params, a_along: row, tile_m: 64, timing: [5, 2, 0.05, 0.32, 0.39]}
    when: [*fits, &a_turned a_row_stride == 1 && transpose_a && a.aligned, *b_plain]
  # Too few tiles for the device: the depth is cut into parts.
  - &fma_parted
    <<: *fma
    name: fma_64x64_parted
    params: &fma_parted_params
      {<<: *fma_params, tile_m: 64, threads: 64, crowd: 7, timing: [6, 4.05, 0.585, 0, 0.257]}
    when: [*fits, *a_plain, *b_plain, parts > 1]
    scratch: &partials
      partials: {type: buffer, of: float, length: parts * part_length}
    steps: [*multiply, &join {<<: *multiply, name: join, params: {core: join}}]
  - <<: *fma_parted
    name: fma_64x64_at_parted
    params: {<<: *fma_parted_params, a_along: row, timing: [7, 2, 0.05, 0.32, 0.39]}
    when: [*fits, *a_turned, *b_plain, parts > 1]
  # A large product repays two more dispatches that copy its operands into shape.
  - &fma_padded
    <<: *fma
    name: fma_padded
    params: &fma_padded_params
      {core: fma, tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2,
       padded: true, timing: [3, 2.31, 0.394, 0, 0.249]}
    when: *fits
    cost: &padded_cost ${require("kernels.tiled.cost").padded(params)}
    let: &padded_k {padded_k: "round_up(reduction, 16)"}
    scratch: &copies
      a_padded:
        type: tensor
        of: FLT
        storage: dense
        rank: a.rank
        shape: "i == a.rank - 1 ? padded_k : i == a.rank - 2 ? round_up(rows, 16) : a.shape[i]"
      b_padded:
        type: tensor
        of: FLT
        storage: dense
        rank: b.rank
        shape: "i == b.rank - 1 ? padded_k : i == b.rank - 2 ? round_up(columns, 16) : b.shape[i]"
    steps:
      - &pad_a
        name: pad_a
        params: {side: a}
        grid: {worker: a_padded.width * 16, set: a.batch * a.depth * a.height}
        guard: false
        workgroup: [256, 1]
        template: kernels/tiled/pad.cl
      - &pad_b
        <<: *pad_a
        name: pad_b
        params: {side: b}
        grid: {worker: b_padded.width * 16, set: b.batch * b.depth * b.height}
      - *multiply
  # An operand that is not wide is loaded one element at a time, so it may have any strides and sizes.
  - &any
    <<: *fma
    name: any_64x64
    params: &any_params {<<: *fma_params, wide: false, tile_m: 64, timing: [3, 0, 0.436, 2.25, 0.342]}
    when: *fits
  - <<: *any
    name: any_32x64
    params: {<<: *any_params, tile_m: 32, tile_k: 32, item_n: 4, timing: [4, 0, 0.609, 1.95, 0.372]}
  - <<: *any
    name: any_16x32
    params:
      {<<: *any_params, tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256,
       timing: [3, 0, 0.588, 1.12, 0.219]}
    precisions: [f32, mixed, f16]
  - <<: *any
    name: any_32x64_bt
    params:
      {<<: *any_params, b_along: k, tile_m: 32, tile_k: 32, item_n: 4, timing: [12, 6.02, 0.267, 0, 0.485]}
    when: [*fits, b_k_stride == 1]
  - <<: *fma
    name: fma_64x16_narrow
    params:
      {<<: *fma_params, wide: a, tile_m: 64, tile_n: 16, tile_k: 32, item_m: 4, item_n: 4,
       timing: [16, 9.49, 0.0959, 0, 0.28]}
    when: [*fits, *a_plain]
  - &thin
    <<: *fma
    name: thin
    params: &thin_params
      {a_along: k, b_along: row, wide: true, core: thin, tile_m: 1, tile_n: 16, tile_k: 512, threads: 256,
       timing: [3, 2, 0.05, 0.051, 0.5]}
    precisions: [f32, mixed, f16]
    when: [*fits, *a_plain, *b_plain, dst.aligned, rows <= 2]
  - <<: *thin
    name: thin_bt
    params: {<<: *thin_params, b_along: k, tile_n: 8, tile_k: 1024}
    when: [*fits, *a_plain, *b_turned, dst.aligned, rows <= 2]
  - &mma
    <<: *fma
    name: mma_128x128
    params: &mma_params
      {<<: *fma_params, core: mma, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64, stages: 3,
       timing: [2, 1.29, 0.251, 2.17, 0.15]}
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
    params:
      {<<: *mma_params, tile_m: 64, tile_n: 64, tile_k: 64, item_n: 32,
       timing: [16, 3.09, 0.053, 0.149, 0.231]}
  - <<: *mma
    name: mma_32x64
    params:
      {<<: *mma_params, tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, stages: 4,
       timing: [2, 1.87, 0.215, 0, 0.022]}
  - &mma_bt
    <<: *mma
    name: mma_128x128_bt
    params: &mma_bt_params {<<: *mma_params, b_along: k, timing: [8, 16.9, 0, 0, 0.338]}
    when: &bt_runs [*fits, *a_plain, *b_turned, *a_runs, *b_runs]
  - <<: *mma_bt
    name: mma_32x64_bt
    params:
      {<<: *mma_bt_params, tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, stages: 4,
       timing: [5, 2.84, 0, 0, 0.141]}
  - <<: *mma
    name: mma_16x64_deep
    params:
      {<<: *mma_params, tile_m: 16, tile_n: 64, tile_k: 256, item_m: 16, item_n: 32, threads: 256, stages: 4,
       timing: [1, 2, 0.05, 0.12, 0.37]}
    needs: &deep [ptx, sm80, large_local_memory]
  - <<: *mma_bt
    name: mma_16x32_deep_bt
    params:
      {<<: *mma_bt_params, tile_m: 16, tile_n: 32, tile_k: 256, item_m: 16, item_n: 32, threads: 256,
       stages: 4, timing: [2, 2, 0.05, 0.084, 0.2]}
    needs: *deep
  - <<: *fma_padded
    name: mma_padded
    params:
      {<<: *fma_padded_params, core: mma, tile_m: 128, tile_k: 32, item_m: 64, item_n: 32, stages: 4,
       timing: [2, 1.57, 0, 0, 0.177]}
    precisions: [mixed]
    needs: [ptx, sm80]
  - <<: *mma
    name: mma_64x16_narrow
    params:
      {<<: *mma_params, wide: a, tile_m: 64, tile_n: 16, tile_k: 64, item_m: 16, item_n: 16, stages: 4,
       timing: [5, 0.315, 0, 0, 0.418]}
    when: [*fits, *a_plain, *a_runs]
  - <<: *mma
    name: gather_64x64
    params:
      {<<: *mma_params, wide: false, tile_m: 64, tile_n: 64, item_m: 32, item_n: 32, stages: 2,
       timing: [16, 4.72, 0.396, 0, 0.441]}
    when: *fits
  - &wgmma
    <<: *mma
    name: wgmma_128x256
    params: &wgmma_params
      {a_along: k, b_along: row, wide: true, core: wgmma, tile_m: 128, tile_n: 256, tile_k: 64, threads: 256,
       stages: 4, overlap: 1, resident: 1, timing: [1, 5.24, 0.35, 0, 0.35]}
    needs: [ptx, wgmma, large_local_memory]
    let: {crew: "min(jobs, resident * device.compute_units)"}
    steps:
      - &uncovered
        <<: *multiply
        grid: {worker: crew * threads}
        substitutions: {"//wgmma:": "", ".target sm_90": ".target sm_90a"}
  - <<: *wgmma
    name: wgmma_128x192
    params: {<<: *wgmma_params, tile_n: 192, stages: 5, timing: [1, 2, 0.05, 1.7, 0.73]}
  - <<: *wgmma
    name: wgmma_128x128
    params:
      {<<: *wgmma_params, tile_n: 128, threads: 128, stages: 3, overlap: 0, resident: 2,
       timing: [2, 4.11, 0.181, 0.179, 0.315]}
  - <<: *wgmma
    name: wgmma_64x64
    params:
      {<<: *wgmma_params, tile_m: 64, tile_n: 64, threads: 128, resident: 3,
       timing: [4, 2.34, 0.138, 0, 0.159]}
  - &wgmma_bt
    <<: *wgmma
    name: wgmma_128x256_bt
    params: &wgmma_bt_params {<<: *wgmma_params, b_along: k, timing: [5, 18.4, 0, 1.1, 0.573]}
    when: *bt_runs
  - <<: *wgmma_bt
    name: wgmma_128x128_bt
    params:
      {<<: *wgmma_bt_params, tile_n: 128, threads: 128, stages: 3, overlap: 0, resident: 2,
       timing: [8, 16.6, 0, 0.288, 0.399]}
  - <<: *wgmma_bt
    name: wgmma_64x64_bt
    params:
      {<<: *wgmma_bt_params, tile_m: 64, tile_n: 64, threads: 128, resident: 3,
       timing: [16, 10.9, 0, 0, 0.192]}
  - <<: *wgmma
    name: wgmma_128x128_at
    params:
      {<<: *wgmma_params, a_along: row, tile_n: 128, threads: 128, stages: 3, overlap: 0, resident: 2,
       timing: [2, 2, 0.05, 1.1, 0.51]}
    when: [*fits, *a_turned, *b_plain, *a_runs, *b_runs]
  - &wgmma_parted
    <<: *wgmma
    name: wgmma_64x128_parted
    params: &wgmma_parted_params
      {<<: *wgmma_params, tile_m: 64, tile_n: 128, threads: 128, resident: 2, crowd: 2,
       timing: [1, 0, 0.137, 5.07, 0.137]}
    when: [*fits, *a_plain, *b_plain, *a_runs, *b_runs, parts > 1]
    scratch: *partials
    steps: [*uncovered, *join]
  - <<: *wgmma_parted
    name: wgmma_128x256_parted
    params:
      {<<: *wgmma_parted_params, tile_m: 128, tile_n: 256, threads: 256, resident: 1,
       timing: [1, 2, 0.05, 2.2, 0.94]}
  - <<: *wgmma_parted
    name: wgmma_64x128_bt_parted
    params: {<<: *wgmma_parted_params, b_along: k, timing: [2, 2, 0.05, 0.6, 0.3]}
    when: [*fits, *a_plain, *b_turned, *a_runs, *b_runs, parts > 1]
  - <<: *wgmma_parted
    name: wgmma_64x128_at_parted
    params: {<<: *wgmma_parted_params, a_along: row, timing: [2, 2, 0.05, 0.6, 0.3]}
    when: [*fits, *a_turned, *b_plain, *a_runs, *b_runs, parts > 1]
  - &wgmma_gather
    <<: *wgmma
    name: wgmma_gather_64x128
    params: &wgmma_gather_params
      {<<: *wgmma_params, wide: b, tile_m: 64, tile_n: 128, threads: 128, stages: 2, overlap: 0, resident: 3,
       timing: [4, 2, 0.05, 0.6, 1.4]}
    when: [*fits, *b_plain, *b_runs]
  - <<: *wgmma_gather
    name: wgmma_gather_64x64
    params: {<<: *wgmma_gather_params, tile_n: 64, resident: 4, timing: [6, 2, 0.05, 0.32, 0.91]}
  - <<: *wgmma
    name: wgmma_padded
    params:
      {core: wgmma, tile_m: 128, tile_n: 128, tile_k: 64, threads: 128, stages: 3, overlap: 0, resident: 2,
       padded: true, timing: [1, 0, 0, 1.83, 0.386]}
    when: *fits
    cost: *padded_cost
    let: {<<: *padded_k, crew: "min(jobs, resident * device.compute_units)"}
    scratch: *copies
    steps: [*pad_a, *pad_b, *uncovered]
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
        template: kernels/tiled/pad.cl
      - name: pad_b
        params: {side: b}
        grid: {worker: b_padded.width * 16, set: b.batch * b.depth * b.height}
        guard: false
        workgroup: [256, 1]
        template: kernels/tiled/pad.cl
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
