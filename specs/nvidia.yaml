# Variants for the nvidia class, which the ops in matmul.yaml and conv.yaml take in by name. All are
# kernels/tiled/product.cl with one of three cores: `thin` for a row or two, `mma` for tensor cores
# and `fma` for the rest. Each list goes from large tiles to small, and a tile is taken once there
# are enough of them to keep an H100 busy.
kiln: 1
op: nvidia_matmul
abstract: true
variants:
  - name: thin
    classes: [nvidia]
    storages: [dense]
    when:
      - &fits reduction > 0 && max(rows, columns) < 1 << 25
      - &plain a.aligned && b.aligned && dst.aligned && a_k_stride == 1 && b_column_stride == 1 &&
        !transpose_a && !transpose_b
      - rows <= 2
    params:
      {core: thin, a_along: k, b_along: row, wide: true,
       tile_m: 1, tile_n: 16, tile_k: 512, threads: 256}
    tune: &thin {tile_n: [8, 16, 32], tile_k: [256, 512, 1024]}
    steps: &multiply
      - &product
        name: multiply
        grid:
          worker: ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads
          set: batches
        guard: false
        workgroup: [threads, 1]
        template: kernels/tiled/matmul.cl
  - name: thin_bt
    classes: [nvidia]
    storages: [dense]
    when:
      - *fits
      - &turned a.aligned && b.aligned && dst.aligned && a_k_stride == 1 && b_k_stride == 1 &&
        !transpose_a && transpose_b
      - rows <= 2
    params:
      {core: thin, a_along: k, b_along: k, wide: true,
       tile_m: 1, tile_n: 8, tile_k: 1024, threads: 256}
    steps: *multiply
  - name: mma_128x128
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *plain
      - &runs min(a.row_alignment, b.row_alignment) >= 16 && reduction % 8 == 0 && columns % 8 == 0
      - ceil_div(rows, 128) * ceil_div(columns, 128) * batches >= 200 && rows > 64 && columns > 64
    params:
      {core: mma, a_along: k, b_along: row, wide: true,
       tile_m: 128, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64, threads: 128, stages: 3}
    tune: &warps
      - {tile_m: 128, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64, threads: 128, stages: 3}
      - {tile_m: 128, tile_n: 64, tile_k: 32, item_m: 64, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 64, tile_n: 64, tile_k: 64, item_m: 64, item_n: 32, threads: 128, stages: 3}
      - {tile_m: 64, tile_n: 64, tile_k: 32, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 16, tile_n: 32, tile_k: 128, item_m: 16, item_n: 32, threads: 256, stages: 4}
    steps: *multiply
  - name: mma_64x64
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *plain
      - *runs
      - ceil_div(rows, 64) * ceil_div(columns, 64) * batches >= 224 && rows > 32 && columns > 32
    params:
      {core: mma, a_along: k, b_along: row, wide: true,
       tile_m: 64, tile_n: 64, tile_k: 64, item_m: 64, item_n: 32, threads: 128, stages: 3}
    tune: *warps
    steps: *multiply
  - name: mma_32x64
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *plain
      - *runs
    params:
      {core: mma, a_along: k, b_along: row, wide: true,
       tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
    tune: *warps
    steps: *multiply
  - name: mma_128x128_bt
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *turned
      - *runs
      - ceil_div(rows, 128) * ceil_div(columns, 128) * batches >= 200 && rows > 64 && columns > 64
    params:
      {core: mma, a_along: k, b_along: k, wide: true,
       tile_m: 128, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64, threads: 128, stages: 3}
    tune: *warps
    steps: *multiply
  - name: mma_32x64_bt
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *turned
      - *runs
    params:
      {core: mma, a_along: k, b_along: k, wide: true,
       tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
    tune: *warps
    steps: *multiply
  # A large product repays two more dispatches that copy its operands into shape.
  - name: mma_padded
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - min(rows, columns) >= 64 && rows * columns * batches >= (1 << 28) / max(reduction, 1)
    params:
      {core: mma, padded: true,
       tile_m: 128, tile_n: 64, tile_k: 32, item_m: 64, item_n: 32, threads: 128, stages: 4}
    tune: *warps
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
      - *product
  - name: fma_128x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *plain
      - ceil_div(rows, 128) * ceil_div(columns, 64) * batches >= 480 && rows > 64 && columns > 32
    params:
      {core: fma, a_along: k, b_along: row, wide: true,
       tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: &large
      - {tile_m: 128, tile_n: 128, tile_k: 8, item_m: 16, item_n: 8, threads: 128, stages: 2}
      - {tile_m: 128, tile_n: 128, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
      - {tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    steps: *multiply
  - name: fma_64x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *plain
      - ceil_div(rows, 64) * ceil_div(columns, 64) * batches >= 224 && rows > 32 && columns > 32
    params:
      {core: fma, a_along: k, b_along: row, wide: true,
       tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: *large
    steps: *multiply
  - name: fma_32x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *plain
      - ceil_div(rows, 32) * ceil_div(columns, 64) * batches >= 256 && rows > 16 && columns > 32
    params:
      {core: fma, a_along: k, b_along: row, wide: true,
       tile_m: 32, tile_n: 64, tile_k: 32, item_m: 8, item_n: 4, threads: 128, stages: 2}
    tune: &medium
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 64, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 64, tile_k: 32, item_m: 8, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 32, tile_n: 64, tile_k: 32, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 128, stages: 2}
    steps: *multiply
  - name: fma_32x32
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *plain
      - ceil_div(rows, 32) * ceil_div(columns, 32) * batches >= 96 && rows > 16
    params:
      {core: fma, a_along: k, b_along: row, wide: true,
       tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
    tune: &small
      - {tile_m: 64, tile_n: 32, tile_k: 64, item_m: 8, item_n: 8, threads: 256, stages: 1}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 8, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 128, item_m: 4, item_n: 8, threads: 256, stages: 1}
      - {tile_m: 16, tile_n: 32, tile_k: 64, item_m: 8, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 16, tile_n: 32, tile_k: 128, item_m: 8, item_n: 4, threads: 256, stages: 1}
      - {tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256, stages: 2}
    steps: *multiply
  - name: fma_8x32
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *plain
    params:
      {core: fma, a_along: k, b_along: row, wide: true,
       tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256, stages: 2}
    tune: *small
    steps: *multiply
  - name: fma_128x64_bt
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *turned
      - ceil_div(rows, 128) * ceil_div(columns, 64) * batches >= 480 && rows > 64 && columns > 32
    params:
      {core: fma, a_along: k, b_along: k, wide: true,
       tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: *large
    steps: *multiply
  - name: fma_32x64_bt
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *turned
      - ceil_div(rows, 32) * ceil_div(columns, 64) * batches >= 128 && rows > 16 && columns > 32
    params:
      {core: fma, a_along: k, b_along: k, wide: true,
       tile_m: 32, tile_n: 64, tile_k: 32, item_m: 8, item_n: 4, threads: 128, stages: 2}
    tune: *medium
    steps: *multiply
  - name: fma_16x32_bt
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *turned
    params:
      {core: fma, a_along: k, b_along: k, wide: true,
       tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
    tune: *small
    steps: *multiply
  - name: fma_64x64_at
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - a.aligned && b.aligned && a_row_stride == 1 && b_column_stride == 1
      - transpose_a && !transpose_b
      - ceil_div(rows, 64) * ceil_div(columns, 64) * batches >= 96 && rows > 32 && columns > 32
    params:
      {core: fma, a_along: row, b_along: row, wide: true,
       tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: *large
    steps: *multiply
  - name: fma_padded
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - min(rows, columns, reduction) >= 768
    params:
      {core: fma, padded: true,
       tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: *large
    let: *padded_k
    scratch: *copies
    steps: *steps
  # These load one element at a time, so they are right for any strides.
  - name: any_32x64_bt
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - b_k_stride == 1
    params:
      {core: fma, a_along: k, b_along: k, wide: false,
       tile_m: 32, tile_n: 64, tile_k: 32, item_m: 8, item_n: 4, threads: 128, stages: 2}
    steps: *multiply
  - name: any_64x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - ceil_div(rows, 64) * ceil_div(columns, 64) * batches >= 224 && rows > 32 && columns > 32
    params:
      {core: fma, a_along: k, b_along: row, wide: false,
       tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: *medium
    steps: *multiply
  - name: any_32x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - ceil_div(rows, 32) * ceil_div(columns, 64) * batches >= 128 && rows > 16 && columns > 32
    params:
      {core: fma, a_along: k, b_along: row, wide: false,
       tile_m: 32, tile_n: 64, tile_k: 32, item_m: 8, item_n: 4, threads: 128, stages: 2}
    tune: *medium
    steps: *multiply
  - name: any_16x32
    classes: [nvidia]
    storages: [dense]
    when:
      - *fits
    params:
      {core: fma, a_along: k, b_along: row, wide: false,
       tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
    steps: *multiply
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
        grid:
          worker: ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads
          set: batches
        guard: false
        workgroup: [threads, 1]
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
---
kiln: 1
op: nvidia_conv2d
abstract: true
variants:
  - name: thin
    classes: [nvidia]
    storages: [dense]
    when:
      - &fits reduction > 0 && max(rows, columns) < 1 << 25
      - tileable && rows <= 2
    params: {core: thin, wide: false, tile_m: 1, tile_n: 16, tile_k: 512, threads: 256}
    tune: &thin {tile_n: [8, 16, 32], tile_k: [256, 512, 1024]}
    let: &pitch {pitch: "round_up(weights.shape[0], 8)"}
    scratch: &scratch
      packed: {type: buffer, length: (reduction + 1) * pitch}
    steps: &steps
      - name: pack
        grid: {column: pitch, k: reduction + 1}
        template: kernels/tiled/pack.cl
      - name: multiply
        grid:
          worker: ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads
          set: batches
        guard: false
        workgroup: [threads, 1]
        template: kernels/tiled/weighted.cl
  - name: mma_128x128
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - &vectors tileable && src.aligned && src.strides[-1] == 1
      - &src_runs src.row_alignment >= 16 && tap_depth % 8 == 0 && (batches == 1 || columns % 8 == 0)
      - ceil_div(rows, 128) * ceil_div(columns, 128) * batches >= 200 && rows > 64 && columns > 64
    params:
      {core: mma, wide: true,
       tile_m: 128, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64, threads: 128, stages: 3}
    tune: &warps
      - {tile_m: 128, tile_n: 128, tile_k: 32, item_m: 64, item_n: 64, threads: 128, stages: 3}
      - {tile_m: 128, tile_n: 64, tile_k: 32, item_m: 64, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 64, tile_n: 64, tile_k: 64, item_m: 64, item_n: 32, threads: 128, stages: 3}
      - {tile_m: 64, tile_n: 64, tile_k: 32, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
      - {tile_m: 16, tile_n: 32, tile_k: 128, item_m: 16, item_n: 32, threads: 256, stages: 4}
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: mma_64x64
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *vectors
      - *src_runs
      - ceil_div(rows, 64) * ceil_div(columns, 64) * batches >= 224 && rows > 32 && columns > 32
    params:
      {core: mma, wide: true,
       tile_m: 64, tile_n: 64, tile_k: 64, item_m: 64, item_n: 32, threads: 128, stages: 3}
    tune: *warps
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: mma_32x64
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *vectors
      - *src_runs
      - ceil_div(rows, 32) * ceil_div(columns, 64) * batches >= 96
    params:
      {core: mma, wide: true,
       tile_m: 32, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
    tune: *warps
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: mma_16x32
    classes: [nvidia]
    precisions: [mixed]
    storages: [dense]
    needs: [ptx, sm80]
    when:
      - *fits
      - *vectors
      - *src_runs
    params:
      {core: mma, wide: true,
       tile_m: 16, tile_n: 32, tile_k: 128, item_m: 16, item_n: 32, threads: 256, stages: 4}
    tune: *warps
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: fma_128x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *vectors
      - ceil_div(rows, 128) * ceil_div(columns, 64) * batches >= 480 && rows > 64 && columns > 32
    params:
      {core: fma, wide: true,
       tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: &large
      - {tile_m: 128, tile_n: 128, tile_k: 8, item_m: 16, item_n: 8, threads: 128, stages: 2}
      - {tile_m: 128, tile_n: 128, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
      - {tile_m: 128, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 256, stages: 2}
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: fma_64x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *vectors
      - ceil_div(rows, 64) * ceil_div(columns, 64) * batches >= 224 && rows > 32 && columns > 32
    params:
      {core: fma, wide: true,
       tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
    tune: &medium
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 8, item_n: 8, threads: 128, stages: 2}
      - {tile_m: 64, tile_n: 64, tile_k: 16, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 64, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 64, tile_k: 32, item_m: 8, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 32, tile_n: 64, tile_k: 32, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 128, stages: 2}
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: fma_32x64
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *vectors
      - ceil_div(rows, 32) * ceil_div(columns, 64) * batches >= 256 && rows > 16 && columns > 32
    params:
      {core: fma, wide: true,
       tile_m: 32, tile_n: 64, tile_k: 32, item_m: 8, item_n: 4, threads: 128, stages: 2}
    tune: *medium
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: fma_32x32
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *vectors
      - ceil_div(rows, 32) * ceil_div(columns, 32) * batches >= 96 && rows > 16
    params:
      {core: fma, wide: true,
       tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
    tune: &small
      - {tile_m: 64, tile_n: 32, tile_k: 64, item_m: 8, item_n: 8, threads: 256, stages: 1}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 8, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 32, item_m: 4, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 32, tile_n: 32, tile_k: 128, item_m: 4, item_n: 8, threads: 256, stages: 1}
      - {tile_m: 16, tile_n: 32, tile_k: 64, item_m: 8, item_n: 4, threads: 128, stages: 2}
      - {tile_m: 16, tile_n: 32, tile_k: 64, item_m: 4, item_n: 4, threads: 256, stages: 2}
      - {tile_m: 16, tile_n: 32, tile_k: 128, item_m: 8, item_n: 4, threads: 256, stages: 1}
      - {tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256, stages: 2}
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: fma_16x32
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *vectors
      - ceil_div(rows, 16) * ceil_div(columns, 32) * batches >= 96 && rows > 8
    params:
      {core: fma, wide: true,
       tile_m: 16, tile_n: 32, tile_k: 128, item_m: 8, item_n: 4, threads: 256, stages: 1}
    tune: *small
    let: *pitch
    scratch: *scratch
    steps: *steps
  - name: fma_8x32
    classes: [nvidia]
    precisions: [f32]
    storages: [dense]
    when:
      - *fits
      - *vectors
    params:
      {core: fma, wide: true,
       tile_m: 8, tile_n: 32, tile_k: 128, item_m: 4, item_n: 4, threads: 256, stages: 2}
    tune: *small
    let: *pitch
    scratch: *scratch
    steps: *steps
  # Loads one element at a time, so it is right for any strides and any number of channels.
  - name: any_32x64
    classes: [nvidia]
    storages: [dense]
    when:
      - *fits
      - tileable
    params:
      {core: fma, wide: false,
       tile_m: 32, tile_n: 64, tile_k: 32, item_m: 4, item_n: 4, threads: 256, stages: 2}
    tune: *medium
    let: *pitch
    scratch: *scratch
    steps: *steps
---
kiln: 1
op: nvidia_depthwise_conv2d
abstract: true
variants:
  - name: depthwise_vectors_3x3
    classes: [nvidia]
    storages: [dense]
    when: [depthwise, src.aligned, kernel_w == 3, kernel_h == 3]
    let: &pitch {pitch: "round_up(weights.shape[0], 8)"}
    scratch: &scratch
      packed: {type: buffer, length: (reduction + 1) * pitch}
    steps: &steps
      - name: pack
        grid: {column: pitch, k: reduction + 1}
        template: kernels/tiled/pack.cl
      - name: depthwise
        grid: {i: dst.slices * pixels}
        workgroup: [128]
        template: kernels/tiled/depthwise.cl
  - name: depthwise_vectors
    classes: [nvidia]
    storages: [dense]
    when: [depthwise, src.aligned]
    let: *pitch
    scratch: *scratch
    steps: *steps
---
# A fully connected layer is a convolution with a 1x1 kernel.
kiln: 1
op: nvidia_fully_connected
extends: nvidia_conv2d
abstract: true
