# Ops on weights in GGML's block formats.
kiln: 1
op: block_weights
abstract: true
axes: bdhwc
storages: [dense]
params: {format: q4_0}
let:
  inputs: ${require("kernels.blocks.sizes").inputs(params)}
  runs: inputs / 8
  words: ${require("kernels.blocks.sizes").words(params)}
require:
  - check: ${require("kernels.blocks.sizes").agree(params)}
    message: weights must be a matrix of bytes with contiguous rows, each of whole blocks of its format, and as many weights as any other's
    note: ${require("kernels.blocks.sizes").formats(params)}
  - {check: inputs > 0 && inputs % 8 == 0, message: the weights in a row must be a positive multiple of 8, note: "in ${format}"}
---
kiln: 1
op: block_gather
extends: block_weights
doc: >-
  Takes rows of a matrix in the block `format`, as floats. It holds the matrix as `block_matmul` does, so an
  embedding that is tied to the output is in memory once.
args:
  weights: {type: tensor, of: uchar, const: true, encoding: "${format}", doc: "[N, the bytes of I weights]"}
  indices: {type: tensor, of: int, doc: Negative counts from the end. One that is out of range gives zeros.}
  dst: {type: tensor, access: write, rank: indices.rank + 1, shape: "i < indices.rank ? indices.shape[i] : inputs", doc: "[..., I]"}
scratch:
  packed: {type: buffer, of: uint, length: "max(words, 4)"}
steps: &steps
  - {name: pack, grid: {quad: words / 4}, largest_literal: 0, template: kernels/blocks/pack.cl}
  - {name: gather, grid: {run: runs, entry: indices.count}, template: kernels/blocks/gather.cl}
variants:
  - name: image
    classes: [adreno]
    needs: [fp16, image_buffers]
    scratch:
      packed: {type: image_buffer, of: uint, width: "max(words / 4, 1)"}
    steps: *steps
---
kiln: 1
op: block_product
extends: block_weights
abstract: true
args:
  src: {type: tensor, doc: "[..., I]"}
  weights: {type: tensor, of: uchar, const: true, encoding: "${format}", doc: "[O, the bytes of I weights]"}
  gain: {type: tensor, of: float, optional: true, doc: "[I]. With it, each row of src is first divided by its root mean square, and multiplied by this."}
  epsilon: {type: float, default: 1.0e-5, doc: Added to the mean square.}
  dst: {type: tensor, access: write, like: src, channels: outputs, doc: "[..., O]"}
params: {gated: false, tile_m: 1, threads: 64, width: 1, streams: 1, unroll: 1, ahead: false, crew: 64}
let:
  rows: src.batch * src.depth * src.height * src.width
  row_tiles: ceil_div(rows, tile_m)
  vector_width: device.vector_width
  jobs: '${require("kernels.blocks.sizes").jobs(params, "(gated ? width : width * streams)")}'
require:
  - {check: src.rank >= 1 && src.channels == inputs, message: the last axis of src must be as long as a row of weights, note: "in ${format}"}
  - {check: src.count < 1 << 30, message: src must have fewer than 2^30 elements}
  - {check: "!gain.present || (gain.rank == 1 && gain.count == inputs)", message: gain must hold one value for each input}
scratch: &packed
  packed: {type: buffer, of: uint, length: "max(words, 4)"}
steps:
  - &pack {name: pack, grid: {quad: words / 4}, largest_literal: 0, template: kernels/blocks/pack.cl}
  - &team
    name: multiply
    grid: {worker: jobs * threads, tile: row_tiles}
    guard: false
    workgroup: [threads, 1]
    template: kernels/blocks/team.cl
variants:
  - name: cpu_row
    classes: [cpu]
    when: [rows <= 2, 4 * held_floats <= device.local_memory]
    let:
      share: &share ceil_div(max(jobs, 1), 4 * device.compute_units)
      held_floats: 9 * runs * ${#require("kernels.blocks.layout").matrices(params)}
    scratch:
      <<: *packed
      held: {type: buffer, of: float, space: local, access: read_write, length: held_floats}
    steps:
      - *pack
      - &cpu
        name: multiply
        grid: {tile: row_tiles, piece: "ceil_div(jobs, share)"}
        guard: false
        workgroup: [1, 1]
        template: kernels/blocks/cpu.cl
  - &cpu_rows
    name: cpu_wide
    classes: [cpu]
    when: [vector_width >= 16, rows > 12]
    params: {tile_m: 24, crew: 1}
    let: {share: *share}
    scratch: &floats
      <<: *packed
      staged: &staged {type: buffer, of: float, length: "max(1, row_tiles * tile_m * inputs)"}
    steps:
      - *pack
      - &stage
        name: stage
        grid: {member: crew, row: row_tiles * tile_m}
        guard: false
        workgroup: [crew, 1]
        largest_literal: 1
        template: kernels/blocks/stage.cl
      - *cpu
  - {<<: *cpu_rows, name: cpu, when: [], params: {tile_m: 4, crew: 1}}

  - &wgmma
    name: wgmma_128
    classes: [nvidia]
    needs: [ptx, sm80, wgmma, large_local_memory]
    when: [rows > 64, &halves_suit '${require("kernels.blocks.sizes").suit_halves(params)}']
    params: &tensor_params {core: wgmma, tile_m: 128, width: 4, stages: 4, crew: 128, reach: 4}
    let: {pages: "ceil_div(inputs, 64)"}
    scratch:
      <<: *packed
      staged: {type: buffer, of: half, length: "max(1, row_tiles * tile_m * pages * 64)"}
      factors: {type: buffer, of: float, length: "max(1, row_tiles * tile_m)"}
    steps:
      - *pack
      - *stage
      - &tensor
        name: multiply
        grid: {worker: row_tiles * 128, job: jobs}
        guard: false
        workgroup: [128, 1]
        largest_literal: 1
        template: kernels/blocks/tensor.cl
        substitutions: {"//wgmma:": "", .target sm_90: .target sm_90a}
  - &mma
    <<: *wgmma
    name: mma_64
    needs: [ptx, sm80]
    when: [rows > 64, *halves_suit]
    params: {<<: *tensor_params, core: mma, tile_m: 64, streams: 2}
    steps: [*pack, *stage, {<<: *tensor, substitutions: {}}]
  - {<<: *mma, name: mma_16, when: [rows > 4, *halves_suit], params: {<<: *tensor_params, core: mma, tile_m: 16}}
  - <<: *wgmma
    name: matrix_128
    classes: &desktop [amd, apple, generic, intel, nvidia]
    needs: [cooperative_matrix, subgroups, fp16]
    when: [rows > 16, *halves_suit, device.wave_size >= least_wave]
    params:
      {core: cooperative, tile_m: 128, width: 4, streams: 2, crew: 128, pitch: 9,
       matrix_m: 16, matrix_n: 16, matrix_k: 16, least_wave: 32, warps: 4}
    steps:
      - *pack
      - *stage
      - name: multiply
        grid: {worker: row_tiles * warps * device.wave_size, job: jobs}
        guard: false
        workgroup: [warps * device.wave_size, 1]
        template: kernels/blocks/cooperative.cl

  # A row is fastest when all its groups run at once, with long loops. So a matrix of few tiles gets large groups.
  - &ptx_row
    name: ptx_row_512
    classes: [nvidia]
    needs: [ptx, sm80]
    when: [&few rows <= 4, src.aligned, &gain "!gain.present || gain.aligned", &deep "!gated && jobs <= 288 && runs >= 512"]
    params: &ptx_params {threads: 512, unroll: 2, ahead: true, aligned: true, streaming: true, subnormal: true}
    scratch: *packed
    steps: [*pack, *team]
  - {<<: *ptx_row, name: ptx_row_256, when: [*few, src.aligned, *gain, &middling "jobs <= 1024 && runs >= 128"], params: {<<: *ptx_params, threads: 256, unroll: 1}}
  - {<<: *ptx_row, name: ptx_row_128, when: [*few, src.aligned, *gain], params: {<<: *ptx_params, threads: 128}}
  - &row
    <<: *ptx_row
    name: row_512
    classes: *desktop
    needs: []
    when: [*few, src.aligned, *gain, *deep]
    params: &row_params {threads: 512, unroll: 2, ahead: true, aligned: true}
  - {<<: *row, name: row_256, when: [*few, src.aligned, *gain, *middling], params: {<<: *row_params, threads: 256, unroll: 1}}
  - {<<: *row, name: row_128, when: [*few, src.aligned, *gain], params: {<<: *row_params, threads: 128}}
  - &rows
    name: rows_8
    classes: [amd, apple, generic, nvidia]
    when: [rows > 4]
    params: {tile_m: 8, width: 8, threads: 128, ahead: true}
    scratch: *floats
    steps: [*pack, *stage, *team]

  # Adreno reads fastest through its texture cache.
  - &image
    <<: *rows
    name: image_rows
    classes: [adreno]
    needs: [fp16, image_buffers]
    when: [rows > 2]
    params: &mobile_params {tile_m: 4, width: 4}
    scratch:
      packed: &image_packed {type: image_buffer, of: uint, width: "max(words / 4, 1)"}
      staged: *staged
  - {<<: *image, name: image_row, when: [], params: {}, scratch: {packed: *image_packed}, steps: [*pack, *team]}

  - {<<: *row, name: row_64, classes: [adreno, mali, powervr], when: [rows <= 2, src.aligned, *gain], params: {aligned: true}}
  # The sums of two matrices for more rows do not fit Mali's registers.
  - {<<: *rows, name: rows_2, classes: [mali], when: [gated, rows > 2], params: {tile_m: 2, width: 4}}
  - {<<: *rows, name: rows, classes: [gpu], when: [rows > 2, '${gated and class.name == "mali" and 0 or 1}'], params: *mobile_params}
---
kiln: 1
op: block_matmul
extends: block_product
doc: >-
  Multiplies each row of src by a matrix in the block `format`. Up to two more matrices may share the dispatch, as
  attention's three projections do: their results follow the first's. Their formats are the params `format2` and `format3`.
args:
  weights2: {type: tensor, of: uchar, const: true, encoding: '${format2 == "same" and format or format2}', optional: true}
  weights3: {type: tensor, of: uchar, const: true, encoding: '${format3 == "same" and format or format3}', optional: true}
params: {format2: none, format3: none}
let:
  outputs: ${require("kernels.blocks.sizes").outputs(params)}
require:
  - check: weights2.present == ${format2 ~= "none" and 1 or 0} && weights3.present == ${format3 ~= "none" and 1 or 0}
    message: weights2 and weights3 must go with the params format2 and format3
  - check: "(!weights2.present && !weights3.present || weights.width % 4 == 0) && (!weights2.present || !weights3.present || weights2.width % 4 == 0)"
    message: the rows of a matrix that another follows must be a multiple of 4
---
kiln: 1
op: block_swiglu
extends: block_product
doc: "silu(src weights' + bias) * (src weights2' + bias2), for two matrices in the block `format`, unless `format2` names another for the second. Neither product is stored."
args:
  weights2: {type: tensor, of: uchar, const: true, encoding: '${format2 == "same" and format or format2}', doc: "[O, the bytes of I weights]"}
  bias: {type: tensor, of: float, optional: true, doc: "[O]"}
  bias2: {type: tensor, of: float, optional: true, doc: "[O]"}
params: {gated: true, format2: same}
let:
  outputs: weights.width
require:
  - {check: weights2.width == outputs, message: weights and weights2 must have as many rows}
  - {check: "!bias.present || (bias.rank == 1 && bias.count == outputs)", message: bias must hold one value for each output}
  - {check: "!bias2.present || (bias2.rank == 1 && bias2.count == outputs)", message: bias2 must hold one value for each output}
