kiln: 1
op: nvidia_matmul
abstract: true
variants:
- name: wgmma_128x256
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 256
    tile_k: 64
    threads: 256
    stages: 4
    overlap: 1
    timing: [1, 2, 0.05, 2.2, 0.94]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 0
    timing: [2, 2, 0.05, 1.1, 0.51]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 64
    tile_k: 64
    threads: 128
    stages: 4
    overlap: 1
    timing: [3, 2, 0.05, 0.32, 0.17]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_64x128_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0, parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 128
    tile_k: 64
    threads: 128
    stages: 4
    overlap: 1
    parted: true
    timing: [2, 2, 0.05, 0.6, 0.3]
  scratch:
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', part_depth: 'tile_k
      * max(4, ceil_div(ceil_div(reduction, tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count,
      1))))', parts: 'ceil_div(reduction, part_depth)', part_length: 'batches * phases * rows * round_up(columns,
      4)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
  - name: join
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    params: {core: join}
- name: wgmma_128x256_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_k_stride == 1 && transpose_b && b.row_alignment >= 16 && b.channels % 8 ==
      0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 256
    tile_k: 64
    threads: 256
    stages: 4
    overlap: 1
    timing: [1, 2, 0.05, 2.2, 0.94]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x128_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_k_stride == 1 && transpose_b && b.row_alignment >= 16 && b.channels % 8 ==
      0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 0
    timing: [2, 2, 0.05, 1.1, 0.51]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_64x64_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_k_stride == 1 && transpose_b && b.row_alignment >= 16 && b.channels % 8 ==
      0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 64
    tile_k: 64
    threads: 128
    stages: 4
    overlap: 1
    timing: [3, 2, 0.05, 0.32, 0.17]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_64x128_bt_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_k_stride == 1 && transpose_b && b.row_alignment >= 16 && b.channels % 8 ==
      0, parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 128
    tile_k: 64
    threads: 128
    stages: 4
    overlap: 1
    parted: true
    timing: [2, 2, 0.05, 0.6, 0.3]
  scratch:
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', part_depth: 'tile_k
      * max(4, ceil_div(ceil_div(reduction, tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count,
      1))))', parts: 'ceil_div(reduction, part_depth)', part_length: 'batches * phases * rows * round_up(columns,
      4)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
  - name: join
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    params: {core: join}
- name: wgmma_128x128_at
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_row_stride == 1 && transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: row
    b_along: row
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 0
    timing: [2, 2, 0.05, 1.1, 0.51]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_64x128_at_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_row_stride == 1 && transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0, parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: row
    b_along: row
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 128
    tile_k: 64
    threads: 128
    stages: 4
    overlap: 1
    parted: true
    timing: [2, 2, 0.05, 0.6, 0.3]
  scratch:
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', part_depth: 'tile_k
      * max(4, ceil_div(ceil_div(reduction, tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count,
      1))))', parts: 'ceil_div(reduction, part_depth)', part_length: 'batches * phases * rows * round_up(columns,
      4)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
  - name: join
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    params: {core: join}
- name: wgmma_padded
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29']
  cost: 5 + (rows + columns) * batches * reduction * 3e-6 + ${require("kernels.tiled.cost").product(params)}
  params:
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 0
    padded: true
    timing: [2, 2, 0.05, 1.1, 0.51]
  scratch:
    a_padded: {type: tensor, of: FLT, storage: dense, rank: a.rank, shape: 'i == a.rank - 1 ? padded_k : i == a.rank
        - 2 ? round_up(rows, 16) : a.shape[i]'}
    b_padded: {type: tensor, of: FLT, storage: dense, rank: b.rank, shape: 'i == b.rank - 1 ? padded_k : i == b.rank
        - 2 ? round_up(columns, 16) : b.shape[i]'}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', padded_k: 'round_up(reduction,
      16)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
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
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: mma_128x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: mma
    tile_m: 128
    tile_n: 128
    tile_k: 32
    item_m: 64
    item_n: 64
    threads: 128
    stages: 3
    timing: [2, 2, 0.05, 1.1, 0.41]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: mma_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: mma
    tile_m: 64
    tile_n: 64
    tile_k: 64
    item_m: 64
    item_n: 32
    threads: 128
    stages: 3
    timing: [4, 2, 0.05, 0.32, 0.25]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: mma_32x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_column_stride == 1 && !transpose_b && b.row_alignment >= 16 && b.channels
      % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: mma
    tile_m: 32
    tile_n: 64
    tile_k: 64
    item_m: 32
    item_n: 32
    threads: 128
    stages: 4
    timing: [4, 2, 0.05, 0.19, 0.14]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: mma_128x128_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_k_stride == 1 && transpose_b && b.row_alignment >= 16 && b.channels % 8 ==
      0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: mma
    tile_m: 128
    tile_n: 128
    tile_k: 32
    item_m: 64
    item_n: 64
    threads: 128
    stages: 3
    timing: [2, 2, 0.05, 1.1, 0.41]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: mma_32x64_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0, b_k_stride == 1 && transpose_b && b.row_alignment >= 16 && b.channels % 8 ==
      0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: mma
    tile_m: 32
    tile_n: 64
    tile_k: 64
    item_m: 32
    item_n: 32
    threads: 128
    stages: 4
    timing: [4, 2, 0.05, 0.19, 0.14]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: mma_padded
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29']
  cost: 5 + (rows + columns) * batches * reduction * 3e-6 + ${require("kernels.tiled.cost").product(params)}
  params:
    core: mma
    tile_m: 128
    tile_n: 64
    tile_k: 32
    item_m: 64
    item_n: 32
    threads: 128
    stages: 4
    padded: true
    timing: [3, 2, 0.05, 0.6, 0.23]
  scratch:
    a_padded: {type: tensor, of: FLT, storage: dense, rank: a.rank, shape: 'i == a.rank - 1 ? padded_k : i == a.rank
        - 2 ? round_up(rows, 16) : a.shape[i]'}
    b_padded: {type: tensor, of: FLT, storage: dense, rank: b.rank, shape: 'i == b.rank - 1 ? padded_k : i == b.rank
        - 2 ? round_up(columns, 16) : b.shape[i]'}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', padded_k: 'round_up(reduction,
      16)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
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
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: mma_64x16_narrow
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.row_alignment
      >= 16 && a.channels % 8 == 0]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: a
    core: mma
    tile_m: 64
    tile_n: 16
    tile_k: 64
    item_m: 16
    item_n: 16
    threads: 128
    stages: 4
    timing: [5, 2, 0.05, 0.12, 0.55]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: gather_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: false
    core: mma
    tile_m: 64
    tile_n: 64
    tile_k: 32
    item_m: 32
    item_n: 32
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.32, 0.49]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_128x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: fma
    tile_m: 128
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [3, 2, 0.05, 0.6, 0.75]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.32, 0.39]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_32x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: fma
    tile_m: 32
    tile_n: 64
    tile_k: 32
    item_m: 8
    item_n: 4
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.19, 0.41]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_32x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: fma
    tile_m: 32
    tile_n: 32
    tile_k: 64
    item_m: 4
    item_n: 4
    threads: 256
    stages: 2
    timing: [3, 2, 0.05, 0.12, 0.43]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_8x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: fma
    tile_m: 8
    tile_n: 32
    tile_k: 128
    item_m: 4
    item_n: 4
    threads: 256
    stages: 2
    timing: [3, 2, 0.05, 0.067, 0.27]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_64x64_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned, parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 64
    stages: 2
    parted: true
    timing: [7, 2, 0.05, 0.32, 0.39]
  scratch:
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', part_depth: 'tile_k
      * max(4, ceil_div(ceil_div(reduction, tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count,
      1))))', parts: 'ceil_div(reduction, part_depth)', part_length: 'batches * phases * rows * round_up(columns,
      4)'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
  - name: join
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    params: {core: join}
- name: fma_128x64_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_k_stride == 1 && transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: fma
    tile_m: 128
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [3, 2, 0.05, 0.6, 0.75]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_32x64_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_k_stride == 1 && transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: fma
    tile_m: 32
    tile_n: 64
    tile_k: 32
    item_m: 8
    item_n: 4
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.19, 0.41]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_16x32_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_k_stride == 1 && transpose_b && b.aligned && dst.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: fma
    tile_m: 16
    tile_n: 32
    tile_k: 64
    item_m: 4
    item_n: 4
    threads: 256
    stages: 2
    timing: [3, 2, 0.05, 0.084, 0.23]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_64x64_at
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_row_stride == 1 && transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: row
    b_along: row
    wide: true
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.32, 0.39]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_64x64_at_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_row_stride == 1 && transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned, parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: row
    b_along: row
    wide: true
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 64
    stages: 2
    parted: true
    timing: [7, 2, 0.05, 0.32, 0.39]
  scratch:
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', part_depth: 'tile_k
      * max(4, ceil_div(ceil_div(reduction, tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count,
      1))))', parts: 'ceil_div(reduction, part_depth)', part_length: 'batches * phases * rows * round_up(columns,
      4)'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
  - name: join
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches, piece: parts}
    guard: false
    workgroup: [threads, 1, 1]
    template: kernels/tiled/matmul.cl
    params: {core: join}
- name: fma_padded
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29']
  cost: 5 + (rows + columns) * batches * reduction * 4e-6 + ${require("kernels.tiled.cost").product(params)}
  params:
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    padded: true
    timing: [5, 2, 0.05, 0.32, 0.39]
  scratch:
    a_padded: {type: tensor, of: FLT, storage: dense, rank: a.rank, shape: 'i == a.rank - 1 ? padded_k : i == a.rank
        - 2 ? round_up(rows, 16) : a.shape[i]'}
    b_padded: {type: tensor, of: FLT, storage: dense, rank: b.rank, shape: 'i == b.rank - 1 ? padded_k : i == b.rank
        - 2 ? round_up(columns, 16) : b.shape[i]'}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', padded_k: 'round_up(reduction,
      16)'}
  precisions: [f32]
  steps:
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
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: fma_64x16_narrow
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: a
    core: fma
    tile_m: 64
    tile_n: 16
    tile_k: 32
    item_m: 4
    item_n: 4
    threads: 128
    stages: 2
    timing: [6, 2, 0.05, 0.12, 0.68]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: any_32x64_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', b_k_stride == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: false
    core: fma
    tile_m: 32
    tile_n: 64
    tile_k: 32
    item_m: 8
    item_n: 4
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.19, 0.96]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: any_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: false
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.32, 0.75]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: any_32x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: false
    core: fma
    tile_m: 32
    tile_n: 64
    tile_k: 32
    item_m: 8
    item_n: 4
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.19, 0.96]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  precisions: [f32]
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: any_16x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: false
    core: fma
    tile_m: 16
    tile_n: 32
    tile_k: 64
    item_m: 4
    item_n: 4
    threads: 256
    stages: 2
    timing: [3, 2, 0.05, 0.084, 0.79]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: thin
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_column_stride == 1 && !transpose_b && b.aligned && dst.aligned, rows <= 2]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: row
    wide: true
    core: thin
    tile_m: 1
    tile_n: 16
    tile_k: 512
    threads: 256
    timing: [3, 2, 0.05, 0.051, 0.5]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: thin_bt
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', a_k_stride == 1 && !transpose_a && a.aligned,
    b_k_stride == 1 && transpose_b && b.aligned && dst.aligned, rows <= 2]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    a_along: k
    b_along: k
    wide: true
    core: thin
    tile_m: 1
    tile_n: 8
    tile_k: 1024
    threads: 256
    timing: [3, 2, 0.05, 0.051, 0.5]
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases'}
  steps:
  - name: multiply
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
---
kiln: 1
op: nvidia_matmul_int8
abstract: true
variants:
- name: mma_128x128
  classes: [nvidia]
  storages: [dense]
  needs: [ptx, sm80]
  when: ['reduction > 0 && max(rows, columns) < 1 << 25', 'ceil_div(rows, 128) * ceil_div(columns, 128) * batches
      >= 200 && rows > 64 && columns > 64']
  params: {core: mma, padded: true, tile_m: 128, tile_n: 128, tile_k: 64, item_m: 64, item_n: 64, threads: 128,
    stages: 3}
  let: {padded_k: 'round_up(reduction, 16)'}
  scratch:
    a_padded: {type: tensor, of: char, storage: dense, rank: a.rank, shape: 'i == a.rank - 1 ? padded_k : i == a.rank
        - 2 ? round_up(rows, 16) : a.shape[i]'}
    b_padded: {type: tensor, of: char, storage: dense, rank: b.rank, shape: 'i == b.rank - 1 ? padded_k : i == b.rank
        - 2 ? round_up(columns, 16) : b.shape[i]'}
    a_sums: {type: buffer, of: uint, length: a_padded.count / padded_k}
    b_sums: {type: buffer, of: uint, length: b_padded.count / padded_k}
  steps:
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
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
- name: mma_64x64
  classes: [nvidia]
  storages: [dense]
  needs: [ptx, sm80]
  when: ['reduction > 0 && max(rows, columns) < 1 << 25']
  params: {core: mma, padded: true, tile_m: 64, tile_n: 64, tile_k: 64, item_m: 32, item_n: 32, threads: 128, stages: 4}
  let: {padded_k: 'round_up(reduction, 16)'}
  scratch:
    a_padded: {type: tensor, of: char, storage: dense, rank: a.rank, shape: 'i == a.rank - 1 ? padded_k : i == a.rank
        - 2 ? round_up(rows, 16) : a.shape[i]'}
    b_padded: {type: tensor, of: char, storage: dense, rank: b.rank, shape: 'i == b.rank - 1 ? padded_k : i == b.rank
        - 2 ? round_up(columns, 16) : b.shape[i]'}
    a_sums: {type: buffer, of: uint, length: a_padded.count / padded_k}
    b_sums: {type: buffer, of: uint, length: b_padded.count / padded_k}
  steps:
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
    grid: {worker: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * threads', set: batches}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/matmul.cl
---
kiln: 1
op: nvidia_conv2d
abstract: true
variants:
- name: wgmma_128x256
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 256
    tile_k: 64
    threads: 256
    stages: 4
    overlap: 1
    b_along: k
    timing: [1, 2, 0.05, 2.2, 0.94]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x192
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 192
    tile_k: 64
    threads: 256
    stages: 5
    overlap: 1
    b_along: k
    timing: [1, 2, 0.05, 1.7, 0.73]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 0
    b_along: k
    timing: [2, 2, 0.05, 1.1, 0.51]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x128b
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 128
    stages: 3
    overlap: 0
    b_along: k
    timing: [2, 2, 0.05, 1.1, 0.51]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x128c
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 1
    b_along: k
    timing: [2, 2, 0.05, 1.1, 0.51]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x128d
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 6
    overlap: 1
    b_along: k
    timing: [1, 2, 0.05, 1.1, 0.51]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_256x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 256
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 4
    overlap: 1
    b_along: k
    timing: [1, 2, 0.05, 2.2, 0.94]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x96
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 96
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 0
    b_along: k
    timing: [2, 2, 0.05, 0.87, 0.41]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 64
    tile_k: 64
    threads: 128
    stages: 3
    overlap: 0
    b_along: k
    timing: [3, 2, 0.05, 0.6, 0.3]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x64c
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 64
    tile_k: 64
    threads: 128
    stages: 2
    overlap: 0
    cached: true
    b_along: k
    timing: [4, 2, 0.05, 0.6, 0.3]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_256x64c
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 256
    tile_n: 64
    tile_k: 64
    threads: 256
    stages: 2
    overlap: 0
    cached: true
    b_along: k
    timing: [2, 2, 0.05, 1.1, 0.55]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_64x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 128
    tile_k: 64
    threads: 128
    stages: 4
    overlap: 1
    b_along: k
    timing: [2, 2, 0.05, 0.6, 0.3]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 64
    tile_k: 64
    threads: 128
    stages: 6
    overlap: 1
    b_along: k
    timing: [2, 2, 0.05, 0.32, 0.17]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x32c
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 32
    tile_k: 64
    threads: 128
    stages: 2
    overlap: 0
    cached: true
    b_along: k
    timing: [5, 2, 0.05, 0.32, 0.19]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
- name: wgmma_128x128_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0', parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 128
    tile_n: 128
    tile_k: 64
    threads: 256
    stages: 3
    overlap: 0
    parted: true
    b_along: k
    timing: [2, 2, 0.05, 1.1, 0.51]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)', part_depth: 'tile_k * max(4, ceil_div(ceil_div(reduction,
      tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count, 1))))', parts: 'ceil_div(reduction,
      part_depth)', part_length: 'batches * phases * rows * round_up(columns, 4)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
  - name: join
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
    params: {core: join}
- name: wgmma_64x128_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0', parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: wgmma
    tile_m: 64
    tile_n: 128
    tile_k: 64
    threads: 128
    stages: 4
    overlap: 1
    parted: true
    b_along: k
    timing: [2, 2, 0.05, 0.6, 0.3]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)', part_depth: 'tile_k * max(4, ceil_div(ceil_div(reduction,
      tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count, 1))))', parts: 'ceil_div(reduction,
      part_depth)', part_length: 'batches * phases * rows * round_up(columns, 4)'}
  precisions: [mixed]
  needs: [ptx, wgmma, large_local_memory]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
    substitutions: {'//wgmma:': '', .target sm_90: .target sm_90a}
  - name: join
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
    params: {core: join}
- name: mma_128x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 128
    tile_n: 128
    tile_k: 32
    item_m: 64
    item_n: 64
    threads: 128
    stages: 3
    b_along: k
    timing: [2, 2, 0.05, 1.1, 0.41]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_128x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 128
    tile_n: 64
    tile_k: 32
    item_m: 32
    item_n: 64
    threads: 128
    stages: 2
    cached: true
    b_along: k
    timing: [3, 2, 0.05, 0.6, 0.23]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 64
    tile_n: 64
    tile_k: 64
    item_m: 64
    item_n: 32
    threads: 128
    stages: 3
    b_along: k
    timing: [4, 2, 0.05, 0.32, 0.25]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_32x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 32
    tile_n: 64
    tile_k: 64
    item_m: 32
    item_n: 32
    threads: 128
    stages: 4
    b_along: k
    timing: [4, 2, 0.05, 0.19, 0.14]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_16x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 16
    tile_n: 32
    tile_k: 128
    item_m: 16
    item_n: 32
    threads: 256
    stages: 4
    b_along: k
    timing: [3, 2, 0.05, 0.084, 0.1]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_128x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 128
    tile_n: 32
    tile_k: 32
    item_m: 32
    item_n: 32
    threads: 128
    stages: 2
    cached: true
    b_along: k
    timing: [5, 2, 0.05, 0.32, 0.13]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_128x32g
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 128
    tile_n: 32
    tile_k: 32
    item_m: 32
    item_n: 32
    threads: 128
    stages: 3
    b_along: k
    timing: [5, 2, 0.05, 0.32, 0.13]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_128x16
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 128
    tile_n: 16
    tile_k: 32
    item_m: 32
    item_n: 16
    threads: 128
    stages: 2
    cached: true
    b_along: k
    timing: [5, 2, 0.05, 0.19, 0.087]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_128x16g
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 128
    tile_n: 16
    tile_k: 32
    item_m: 32
    item_n: 16
    threads: 128
    stages: 3
    b_along: k
    timing: [5, 2, 0.05, 0.19, 0.087]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_256x16
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 256
    tile_n: 16
    tile_k: 32
    item_m: 64
    item_n: 16
    threads: 128
    stages: 2
    cached: true
    b_along: k
    timing: [5, 2, 0.05, 0.32, 0.17]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: mma_16x64_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.row_alignment >= 16 && src.strides[-1]
      == 1 && tap_depth % 8 == 0', parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: mma
    tile_m: 16
    tile_n: 64
    tile_k: 64
    item_m: 16
    item_n: 16
    threads: 128
    stages: 4
    parted: true
    b_along: k
    timing: [5, 2, 0.05, 0.12, 0.092]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)', part_depth: 'tile_k * max(4, ceil_div(ceil_div(reduction,
      tile_k), max(1, ${timing[1]} * device.compute_units / max(tile_count, 1))))', parts: 'ceil_div(reduction,
      part_depth)', part_length: 'batches * phases * rows * round_up(columns, 4)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
  - name: join
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
    params: {core: join}
- name: gather_128x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: mma
    tile_m: 128
    tile_n: 64
    tile_k: 32
    item_m: 32
    item_n: 64
    threads: 128
    stages: 2
    b_along: k
    timing: [3, 2, 0.05, 0.6, 0.78]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: gather_64x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: mma
    tile_m: 64
    tile_n: 128
    tile_k: 32
    item_m: 64
    item_n: 32
    threads: 128
    stages: 2
    b_along: k
    timing: [3, 2, 0.05, 0.6, 0.78]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: gather_128x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: mma
    tile_m: 128
    tile_n: 32
    tile_k: 32
    item_m: 32
    item_n: 32
    threads: 128
    stages: 2
    b_along: k
    timing: [5, 2, 0.05, 0.32, 0.59]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: gather_32x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: mma
    tile_m: 32
    tile_n: 64
    tile_k: 64
    item_m: 32
    item_n: 16
    threads: 128
    stages: 2
    b_along: k
    timing: [5, 2, 0.05, 0.19, 0.7]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: 'round_up(phase_depth, 64)'}
  precisions: [mixed]
  needs: [ptx, sm80]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_128x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 128
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [3, 2, 0.05, 0.6, 0.75]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_128x128
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 128
    tile_n: 128
    tile_k: 8
    item_m: 16
    item_n: 8
    threads: 128
    stages: 2
    timing: [2, 2, 0.05, 1.1, 0.73]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_64x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.32, 0.39]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_32x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 32
    tile_n: 64
    tile_k: 32
    item_m: 8
    item_n: 4
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.19, 0.41]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_32x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 32
    tile_n: 32
    tile_k: 64
    item_m: 4
    item_n: 4
    threads: 256
    stages: 2
    timing: [3, 2, 0.05, 0.12, 0.43]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_16x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 16
    tile_n: 32
    tile_k: 128
    item_m: 8
    item_n: 4
    threads: 256
    stages: 1
    timing: [3, 2, 0.05, 0.084, 0.47]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_8x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 8
    tile_n: 32
    tile_k: 128
    item_m: 4
    item_n: 4
    threads: 256
    stages: 2
    timing: [3, 2, 0.05, 0.067, 0.27]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_128x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 128
    tile_n: 32
    tile_k: 16
    item_m: 8
    item_n: 4
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.32, 0.4]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_128x16
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 128
    tile_n: 16
    tile_k: 16
    item_m: 8
    item_n: 4
    threads: 64
    stages: 2
    timing: [10, 2, 0.05, 0.19, 0.22]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_64x8
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0']
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 64
    tile_n: 8
    tile_k: 16
    item_m: 4
    item_n: 4
    threads: 32
    stages: 2
    timing: [16, 2, 0.05, 0.084, 0.066]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: fma_64x64_parted
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, 'src.aligned && src.strides[-1] ==
      1 && tap_depth % 4 == 0', parts > 1 && phases == 1]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: true
    core: fma
    tile_m: 64
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 64
    stages: 2
    parted: true
    timing: [7, 2, 0.05, 0.32, 0.39]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
    partials: {type: buffer, of: float, length: parts * part_length}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth, part_depth: 'tile_k * max(4, ceil_div(ceil_div(reduction, tile_k), max(1,
      ${timing[1]} * device.compute_units / max(tile_count, 1))))', parts: 'ceil_div(reduction, part_depth)', part_length: 'batches
      * phases * rows * round_up(columns, 4)'}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
  - name: join
    grid: {worker: tile_count * threads, piece: parts}
    guard: false
    workgroup: [threads, 1]
    template: kernels/tiled/weighted.cl
    params: {core: join}
- name: any_32x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: fma
    tile_m: 32
    tile_n: 64
    tile_k: 32
    item_m: 4
    item_n: 4
    threads: 256
    stages: 2
    timing: [3, 2, 0.05, 0.19, 0.96]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: any_128x64
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: fma
    tile_m: 128
    tile_n: 64
    tile_k: 16
    item_m: 8
    item_n: 8
    threads: 128
    stages: 2
    timing: [3, 2, 0.05, 0.6, 1.3]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: any_128x32
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: fma
    tile_m: 128
    tile_n: 32
    tile_k: 16
    item_m: 8
    item_n: 4
    threads: 128
    stages: 2
    timing: [5, 2, 0.05, 0.32, 0.86]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  precisions: [f32]
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
- name: thin
  classes: [nvidia]
  storages: [dense]
  when: ['reduction > 0 && max(rows, columns, reduction) < 1 << 29', phased, rows <= 2]
  cost: ${require("kernels.tiled.cost").product(params)}
  params:
    wide: false
    core: thin
    tile_m: 1
    tile_n: 16
    tile_k: 512
    threads: 256
    timing: [3, 2, 0.05, 0.051, 1.3]
  scratch:
    packed: {type: buffer, length: (phases * lines + 1) * pitch}
  let: {tile_count: 'ceil_div(rows, tile_m) * ceil_div(columns, tile_n) * batches * phases', rows: phase_rows, pitch: 'round_up(batches
      * columns, 8)', lines: phase_depth}
  steps:
  - name: pack
    grid: {column: pitch, line: phases * lines + 1}
    template: kernels/tiled/pack.cl
  - name: multiply
    grid: {worker: tile_count * threads}
    guard: false
    workgroup: [threads]
    template: kernels/tiled/weighted.cl
---
kiln: 1
op: nvidia_depthwise_conv2d
abstract: true
variants:
- name: depthwise_vectors_3x3
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, kernel_w == 3, kernel_h == 3]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 1
    block_y: 1
    span: 1
    timing: [8, 2, 0.02, 0.05, 0.004]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_vectors
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 1
    block_y: 1
    span: 1
    timing: [8, 2, 0.02, 0.05, 0.004]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_3x3
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 3, kernel_h == 3, stride_x
      == 1, stride_y == 1, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 2
    span: 3
    timing: [8, 2, 0.05656854249492381, 0.4, 0.01714837540058069]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_3x3b
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 3, kernel_h == 3, stride_x
      == 1, stride_y == 1, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 2
    block_y: 4
    span: 3
    timing: [8, 2, 0.05656854249492381, 0.4, 0.01714837540058069]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_3x3c
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 3, kernel_h == 3, stride_x
      == 1, stride_y == 1, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 4
    span: 3
    timing: [8, 2, 0.08, 0.8, 0.02785761802547597]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_3x3_s2
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 3, kernel_h == 3, stride_x
      == 2, stride_y == 2, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 2
    block_y: 2
    span: 3
    timing: [8, 2, 0.04, 0.2, 0.010556063286183155]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_3x3_s2b
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 3, kernel_h == 3, stride_x
      == 2, stride_y == 2, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 1
    span: 3
    timing: [8, 2, 0.04, 0.2, 0.010556063286183155]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_5x5
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 5, kernel_h == 5, stride_x
      == 1, stride_y == 1, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 2
    span: 5
    timing: [8, 2, 0.05656854249492381, 0.4, 0.01714837540058069]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_5x5_s2
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 5, kernel_h == 5, stride_x
      == 2, stride_y == 2, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 1
    span: 5
    timing: [8, 2, 0.04, 0.2, 0.010556063286183155]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_7x7
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 7, kernel_h == 7, stride_x
      == 1, stride_y == 1, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 7
    block_y: 2
    span: 7
    timing: [8, 2, 0.07483314773547883, 0.7000000000000001, 0.0253717028468785]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_7x7b
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, kernel_w == 7, kernel_h == 7, stride_x
      == 1, stride_y == 1, dilation_x == 1, dilation_y == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 2
    span: 7
    timing: [8, 2, 0.05656854249492381, 0.4, 0.01714837540058069]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_long
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise, src.aligned, dst.aligned, stride_x == 1, dilation_x == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 8
    block_y: 1
    span: 8
    timing: [8, 2, 0.05656854249492381, 0.4, 0.01714837540058069]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: depthwise_any
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, depthwise]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 1
    span: 1
    timing: [8, 2, 0.04, 0.2, 0.010556063286183155]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: grouped
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, group_in % 4 == 0 && group_out % 4 == 0 && groups > 1, src.aligned,
    dst.aligned]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 4
    block_y: 1
    span: 1
    timing: [8, 2, 0.04, 0.2, 0.010556063286183155]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
- name: grouped_3x3
  classes: [nvidia]
  storages: [dense]
  when: [src.count > 0 && blocks < 1 << 29, group_in % 4 == 0 && group_out % 4 == 0 && groups > 1, src.aligned,
    dst.aligned, kernel_w == 3, stride_x == 1, dilation_x == 1]
  cost: ${require("kernels.tiled.cost").depthwise(params)}
  params:
    block_x: 7
    block_y: 1
    span: 3
    timing: [8, 2, 0.052915026221291815, 0.35000000000000003, 0.015618115108490887]
  let: {pitch: 'round_up(outputs, 8)', lines: reduction, blocks: 'dst.slices * ceil_div(dst.width, block_x) * ceil_div(dst.height,
      block_y) * dst.depth * dst.batch'}
  scratch:
    packed: {type: buffer, of: float, length: (lines + 1) * pitch}
  steps:
  - name: pack
    grid: {column: pitch, line: lines + 1}
    template: kernels/tiled/pack.cl
  - name: depthwise
    grid: {i: blocks}
    workgroup: [128]
    template: kernels/tiled/depthwise.cl
--- {kiln: 1, op: nvidia_fully_connected, extends: nvidia_conv2d, abstract: true}
