# Layers that multiply bytes. Each variant packs the weights at prepare, copies src into padded rows of bytes, and
# multiplies those. A fully connected layer is a convolution with one tap.
kiln: 1
op: quantized_layer
abstract: true
axes: bdhwc
storages: [dense]
args:
  src:
    type: tensor
    of: [FLT, uchar, char]
    doc: Floats are first quantised to uchar, by the range of the whole tensor with 0 in it.
  weights: {type: tensor, of: [char, uchar], const: true}
  src_zero_point: {type: tensor, of: int, optional: true, doc: "One value. Floats find their own instead."}
  src_scale: {type: tensor, of: float, optional: true, doc: "One value. Floats find their own instead."}
  weight_zero_point: {type: tensor, of: int, const: true, optional: true, doc: "One value, or [O]."}
  weight_scale: {type: tensor, of: float, const: true, optional: true, doc: "One value, or [O]."}
  bias: {type: tensor, of: float, const: true, optional: true, doc: "[O]"}
  dst:
    type: tensor
    access: write
    of: [FLT, int]
    doc: Floats are the sums times both scales, plus the bias. Integers are the bare sums, which wrap.
    rank: src.rank
    shape: >-
      i == src.rank - 1 ? outputs : i == src.rank - 2 ? out_w : i == src.rank - 3 ? out_h :
      i == src.rank - 4 ? out_d : src.shape[i]
params:
  {panel: 4, run: 1, column_block: 4, depth_words: 1, range_team: 64, stage_runs: 1, cpu_probe: false}
let:
  outputs: weights.shape[0]
  kernel_w: "weights.rank > 2 ? weights.shape[-2] : 1"
  kernel_h: "weights.rank > 3 ? weights.shape[-3] : 1"
  kernel_d: "weights.rank > 4 ? weights.shape[-4] : 1"
  taps: kernel_w * kernel_h * kernel_d
  padded_w: (src.width - 1) * input_dilation_x + 1 + pad_left + pad_right
  padded_h: (src.height - 1) * input_dilation_y + 1 + pad_top + pad_bottom
  padded_d: (src.depth - 1) * input_dilation_z + 1 + pad_front + pad_back
  room_w: padded_w - (kernel_w - 1) * dilation_x - 1
  room_h: padded_h - (kernel_h - 1) * dilation_y - 1
  room_d: padded_d - (kernel_d - 1) * dilation_z - 1
  out_w: room_w / stride_x + 1
  out_h: room_h / stride_y + 1
  out_d: room_d / stride_z + 1
  pointwise: taps == 1 && stride_x == 1 && stride_y == 1 && stride_z == 1
  rows: dst.batch * dst.depth * dst.height * dst.width
  group_in: weights.channels
  group_out: outputs / groups
  reduction: taps * group_in
  # `staged` has a header, and then for each padded pixel and each group a line of runs of 16 bytes.
  header: 16
  staged_groups: groups
  staged_channels: group_in
  group_pitch: round_up(ceil_div(staged_channels, 4), max(depth_words, 4))
  pixel_pitch: staged_groups * group_pitch
  staged_runs: src.batch * padded_d * padded_h * padded_w * pixel_pitch / 4
  packed_taps: taps
  packed_depth: group_in
  tap_words: round_up(ceil_div(packed_depth, 4), depth_words)
  column_words: packed_taps * tap_words
  packed_columns: round_up(outputs, column_block)
  sums_at: packed_columns * column_words
  range_parts: max(1, min(64, 2 * device.compute_units, src.count / 4096))
  range_length: round_up(ceil_div(src.count, range_parts), 16)
require:
  - {check: src.rank >= 1 && weights.count > 0, message: "src needs an axis, and weights must not be empty"}
  - check: groups >= 1 && outputs % groups == 0 && src.channels == groups * group_in
    message: the channels of weights must match those of src, and groups must divide the outputs
  - check: "(!src_zero_point.present || src_zero_point.count == 1) && (!src_scale.present || src_scale.count == 1)"
    message: src has one zero point and one scale
  - check: >-
      !weight_zero_point.present || weight_zero_point.count == 1 ||
      (weight_zero_point.rank == 1 && weight_zero_point.count == outputs)
    message: weight_zero_point must hold one value, or one for each output
  - check: "!weight_scale.present || weight_scale.count == 1 || (weight_scale.rank == 1 && weight_scale.count == outputs)"
    message: weight_scale must hold one value, or one for each output
  - check: "!bias.present || (bias.rank == 1 && bias.count == outputs)"
    message: bias must hold one value for each output
  - {check: src.count < 1 << 30, message: src must have fewer than 2^30 elements}
scratch: &scratch
  packed: {type: buffer, of: int, length: sums_at + 2 * packed_columns + 1}
  factors: {type: buffer, of: float, length: 2 * packed_columns}
  ranges: {type: buffer, of: float, length: 2 * range_parts}
  staged: {type: buffer, of: int, length: header + 4 * staged_runs}
steps:
  - &pack {name: pack, grid: {column: packed_columns}, template: kernels/quantized/pack.cl, largest_literal: 1}
  - &factors {name: factors, grid: {column: packed_columns}, template: kernels/quantized/factors.cl, largest_literal: 0}
  - &range
    name: range
    grid: {worker: "src.element_size == 1 ? 0 : range_parts * range_team"}
    guard: false
    workgroup: [range_team]
    template: kernels/quantized/range.cl
  - &stage
    name: stage
    grid: {first: {size: staged_runs, step: stage_runs}}
    template: kernels/quantized/stage.cl
  - name: multiply
    grid: {s: dst.slices, row: rows}
    template: kernels/quantized/core_groups.cl
variants:
  - name: cpu_depthwise
    classes: [cpu]
    when: &depthwise groups > 1 && group_in == 1 && group_out == 1
    params: {panel: 16, column_block: 16, block_columns: 256, range_team: 1, stage_runs: 512}
    let: &as_one_group {staged_groups: 1, staged_channels: groups, packed_taps: 1, packed_depth: taps}
    scratch: *scratch
    steps:
      - *pack
      - *factors
      - *range
      - &cpu_stage {<<: *stage, workgroup: [1]}
      - &by_channel
        name: multiply
        grid: {first: {size: outputs, step: block_columns}, row: rows}
        template: kernels/quantized/core_depthwise.cl
  - name: depthwise
    when: *depthwise
    params: {block_columns: 4}
    let: *as_one_group
    scratch: *scratch
    steps: [*pack, *factors, *range, *stage, *by_channel]
  # A tile of 6 x 64 fills the registers of AVX-512, and one of 6 x 16 those of AVX2.
  - &cpu
    name: cpu_wide
    classes: [cpu]
    when: [device.vector_width >= 16, outputs > 32, &whole_panels groups == 1 || group_out % panel == 0]
    params: &cpu_params
      {panel: 64, column_block: 64, block_rows: 6, range_team: 1, stage_runs: 512, unsigned_rows: true, cpu_probe: true}
    let:
      task_columns: "panel * (groups > 1 ? 1 : max(1, min(ceil_div(outputs, 2 * panel), 262144 / (panel * reduction))))"
      task_rows: block_rows * max(1, min(16, 262144 / (reduction * task_columns / 2)))
    scratch: *scratch
    steps:
      - *pack
      - *factors
      - *range
      - *cpu_stage
      - name: multiply
        grid: {row_task: "ceil_div(rows, task_rows)", column_task: "ceil_div(outputs, task_columns)"}
        workgroup: [1, 1]
        template: kernels/quantized/core_cpu.cl
  - {<<: *cpu, name: cpu, when: *whole_panels, params: {<<: *cpu_params, panel: 16, column_block: 16}}
  - &mma
    name: mma_64x128
    classes: [nvidia]
    needs: [ptx, sm80]
    when:
      - &deep group_in >= 16 && (groups == 1 || group_out % block_columns == 0)
      - ceil_div(rows, 64) * ceil_div(outputs, 128) >= 2 * device.compute_units
    params: &mma_params
      {panel: 16, run: 4, column_block: 128, depth_words: 16, range_team: 256, block_rows: 32, block_columns: 64, ahead: 1}
    scratch: *scratch
    steps:
      - *pack
      - *factors
      - *range
      - *stage
      - name: multiply
        grid: {worker: "ceil_div(outputs, 2 * block_columns) * 128", tile: "ceil_div(rows, 2 * block_rows)"}
        guard: false
        workgroup: [128, 1]
        template: kernels/quantized/core_mma.cl
  - <<: *mma
    name: mma_64x64
    when: [*deep, "ceil_div(rows, 64) * ceil_div(outputs, 64) >= device.compute_units"]
    params: {<<: *mma_params, block_columns: 32, ahead: 3}
  - <<: *mma
    name: mma_32x32
    when: *deep
    params: {<<: *mma_params, block_rows: 16, block_columns: 16, ahead: 6}
  - &tiles
    name: tiles_dot8
    classes: [amd, apple, generic, intel, nvidia]
    needs: [dot8]
    when: [group_in >= 48, outputs >= 48, groups == 1 || group_out % 64 == 0]
    params: &tiles_params {dot: khr, panel: 64, column_block: 64, depth_words: 16, tile_words: 16}
    scratch: *scratch
    steps:
      - *pack
      - *factors
      - *range
      - *stage
      - &blocks
        name: multiply
        grid: {s: "ceil_div(outputs, 4)", quad: "ceil_div(rows, 4)"}
        guard: false
        workgroup: [16, 16]
        template: kernels/quantized/core_blocks.cl
  - {<<: *tiles, name: tiles_dp4a, classes: [nvidia], needs: [ptx, sm61], params: {<<: *tiles_params, dot: ptx}}
  - {<<: *tiles, name: tiles, needs: [], params: {<<: *tiles_params, dot: portable}}
  - &in_registers
    name: blocks_dot8
    needs: [dot8]
    when: groups == 1 || group_out % 4 == 0
    params: {dot: khr}
    scratch: *scratch
    steps:
      - *pack
      - *factors
      - *range
      - *stage
      - {name: multiply, grid: {s: "ceil_div(outputs, 4)", quad: "ceil_div(rows, 4)"}, template: kernels/quantized/core_blocks.cl}
  - {<<: *in_registers, name: blocks_dp4a, classes: [nvidia], needs: [ptx, sm61], params: {dot: ptx}}
  - {<<: *in_registers, name: blocks_arm_accumulate, classes: [mali], needs: [arm_dot8_accumulate], params: {dot: arm_accumulate}}
  - {<<: *in_registers, name: blocks_arm, classes: [mali], needs: [arm_dot8], params: {dot: arm}}
  - {<<: *in_registers, name: blocks, needs: [], params: {dot: portable}}
---
kiln: 1
op: quantized_fully_connected
extends: quantized_layer
doc: Multiplies each run of channels, less its zero point, by the weights, less theirs, in 32-bit integers.
args:
  weights: {type: tensor, of: [char, uchar], const: true, rank: 2, doc: "[O, I]"}
let:
  {groups: 1, stride_x: 1, stride_y: 1, stride_z: 1, dilation_x: 1, dilation_y: 1, dilation_z: 1,
   input_dilation_x: 1, input_dilation_y: 1, input_dilation_z: 1,
   pad_left: 0, pad_right: 0, pad_top: 0, pad_bottom: 0, pad_front: 0, pad_back: 0,
   kernel_w: 1, kernel_h: 1, kernel_d: 1}
---
kiln: 1
op: quantized_conv
extends: quantized_layer
doc: >-
  2D or 3D convolution of src, less its zero point, with the weights, less theirs, in 32-bit integers.
  Padding stands for zero, and may be negative.
args:
  weights:
    {type: tensor, of: [char, uchar], const: true, doc: "[O, KH, KW, C / groups] or [O, KD, KH, KW, C / groups]"}
  groups: {type: int, default: 1}
  stride_x: &one {type: int, default: 1}
  stride_y: *one
  stride_z: *one
  dilation_x: *one
  dilation_y: *one
  dilation_z: *one
  input_dilation_x: {type: int, default: 1, doc: "Spreads src out with zeros, as a transposed convolution does."}
  input_dilation_y: *one
  input_dilation_z: *one
  pad_left: &zero {type: int, default: 0}
  pad_right: *zero
  pad_top: *zero
  pad_bottom: *zero
  pad_front: *zero
  pad_back: *zero
require:
  - {check: weights.rank >= 4 && src.rank == weights.rank, message: "src and weights must both have 4 axes, or both 5"}
  - check: >-
      min(stride_x, stride_y, stride_z, dilation_x, dilation_y, dilation_z,
          input_dilation_x, input_dilation_y, input_dilation_z) >= 1
    message: strides and dilations must be at least 1
  - {check: "min(room_w, room_h, room_d) >= 0", message: the kernel must fit inside the padded input}
  - check: "max(abs(pad_left), abs(pad_top), abs(pad_front), padded_w, padded_h, padded_d) < 1 << 29"
    message: padded sizes must be below 2^29
---
kiln: 1
op: blockwise_fully_connected
doc: >-
  Multiplies each run of channels by weights of a few bits, and adds the bias. A weight is its number less its
  block's zero point, times its block's scale, and is a float only in registers.
axes: bdhwc
storages: [dense]
args:
  src: {type: tensor, doc: "[..., I]"}
  weights:
    type: tensor
    of: uchar
    rank: 2
    doc: "[O, B * block * bits / 8], for B blocks that cover I. The first number of a byte is in its low bits."
  scales: {type: tensor, of: [float, half], doc: "[O, B]"}
  zero_points: {type: tensor, of: [uchar, float], optional: true, doc: "[O, B]. By default, 2^(bits - 1)."}
  bias: {type: tensor, of: float, optional: true, doc: "[O]"}
  bits: {type: int, default: 4, doc: "2, 4 or 8."}
  block: {type: int, default: 32, doc: A multiple of 16.}
  dst: {type: tensor, access: write, like: src, channels: outputs, doc: "[..., O]"}
let:
  outputs: weights.shape[0]
  rows: src.batch * src.depth * src.height * src.width
  blocks: ceil_div(src.channels, block)
require:
  - {check: src.rank >= 1 && src.count < 1 << 30, message: "src needs an axis, and fewer than 2^30 elements"}
  - {check: bits == 2 || bits == 4 || bits == 8, message: "bits must be 2, 4 or 8"}
  - {check: block > 0 && block % 16 == 0, message: block must be a multiple of 16}
  - {check: weights.channels == blocks * block * bits / 8, message: a row of weights must hold the blocks that cover src}
  - check: "weights.strides[-1] == 1 && weights.row_alignment >= 2 * bits"
    message: each row of weights must be contiguous, and aligned to 16 of them
  - check: "scales.rank == 2 && scales.width == outputs && scales.channels == blocks"
    message: scales must hold one value for each block
  - {check: "!zero_points.present || zero_points.shape == scales.shape", message: zero_points must have the shape of scales}
  - check: "!bias.present || (bias.rank == 1 && bias.count == outputs)"
    message: bias must hold one value for each output
params: {block_rows: 4, team: 8, group_slices: 8}
grid: {member: team, s: "ceil_div(outputs, 4)", first_row: {size: rows, step: block_rows}}
guard: false
workgroup: [team, group_slices, 1]
template: kernels/quantized/blockwise_team.cl
variants:
  - {name: cpu_row, classes: [cpu], when: rows == 1, params: {block_rows: 1, team: 1, group_slices: 16}}
  - {name: cpu, classes: [cpu], params: {block_rows: 5, team: 1, group_slices: 16}}
  - {name: row, when: rows == 1, params: {block_rows: 1, team: 32, group_slices: 4}}
  - name: tiles
    classes: [amd, apple, generic, intel, nvidia]
    when: [rows >= 32, "4 * ceil_div(rows, 64) * ceil_div(outputs, 64) >= min(device.compute_units, 128)"]
    grid: {worker: "ceil_div(outputs, 64) * 128", tile: "ceil_div(rows, 64)"}
    guard: false
    workgroup: [128, 1]
    template: kernels/quantized/blockwise_tiles.cl
