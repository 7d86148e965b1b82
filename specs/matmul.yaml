kiln: 1
op: matrix_product
abstract: true
extends: std/gemm
axes: bdhwc
params: {problem: matmul, source: a}
args:
  a: {type: tensor, doc: "[..., M, K]"}
  b: {type: tensor, doc: "[..., K, N]"}
let:
  rows: "transpose_a ? a.shape[-1] : a.shape[-2]"
  columns: "transpose_b ? b.shape[-2] : b.shape[-1]"
  reduction: "transpose_a ? a.shape[-2] : a.shape[-1]"
  b_reduction: "transpose_b ? b.shape[-1] : b.shape[-2]"
  product_rank: max(a.rank, b.rank)
  batches: dst.batch * dst.depth * dst.height
  a_row_stride: "transpose_a ? a.strides[-1] : a.strides[-2]"
  a_k_stride: "transpose_a ? a.strides[-2] : a.strides[-1]"
  b_k_stride: "transpose_b ? b.strides[-1] : b.strides[-2]"
  b_column_stride: "transpose_b ? b.strides[-2] : b.strides[-1]"
  tap_depth: reduction
  weight_sets: b.batch * b.depth * b.height
  source_width: rows
  source_channels: reduction
  source_transposed: transpose_a
require:
  - {check: a.rank >= 2 && b.rank >= 2, message: a and b must have at least two axes}
  - {check: reduction == b_reduction, message: the inner sizes of a and b must be equal}
  - check: >-
      all(j, 3, a.shape[-3 - j] == b.shape[-3 - j] || a.shape[-3 - j] == 1 || b.shape[-3 - j] == 1)
    message: the batch axes of a and b must broadcast
---
kiln: 1
op: matmul
extends: matrix_product
doc: The matrix product over the last two axes. The axes before those broadcast.
args:
  transpose_a: {type: bool, default: false, doc: "a is [..., K, M]."}
  transpose_b: {type: bool, default: false, doc: "b is [..., N, K]."}
  dst:
    type: tensor
    access: write
    doc: "[..., M, N]"
    rank: product_rank
    shape: >-
      i == product_rank - 1 ? columns : i == product_rank - 2 ? rows :
      a.shape[i - product_rank] == 1 ? b.shape[i - product_rank] : a.shape[i - product_rank]
variants:
  - std/nvidia_matmul
  - std/desktop_matmul
  # With so few rows, packing b would cost more than the product.
  - name: cpu_few_rows
    classes: [cpu]
    storages: [dense]
    when: [rows <= 4, "!transpose_b", "b.strides[-1] == 1", columns >= 16]
    params: {most_rows: 4, task_columns: 512}
    grid: {first: {size: columns, step: task_columns}, set: batches}
    workgroup: [1, 1]
    template: kernels/gemm/cpu_few_rows.cl
  - std/cpu_gemm
  - std/gpu_gemm
  - std/portable_gemm
scratch:
  packed: {type: buffer, length: packed_length}
  biases: {type: buffer, of: float, length: biases_length}
  staged: {type: tensor, storage: dense, shape: [a.batch, a.depth, a.height, rows, reduction]}
steps:
  - name: pack
    grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
    template: kernels/gemm/pack.cl
    largest_literal: 0
  - name: stage
    params: {stage_slices: 1}
    grid: {first: staged.slices, x: staged.width, line: staged.batch * staged.depth * staged.height}
    template: kernels/gemm/stage.cl
    largest_literal: 1
  - name: multiply
    params: {operand: staged}
    grid: {u: "ceil_div(rows, block_x)", v: panels, set: batches}
    template: kernels/gemm/sliced.cl
    largest_literal: 1
---
kiln: 1
op: matmul_int8
extends: matrix_product
doc: >-
  The product of (a - a_zero_point) and (b - b_zero_point) in 32-bit integers, which wrap.
  The axes before the last two broadcast.
args:
  a: {type: tensor, of: [char, uchar], doc: "[..., M, K]"}
  b: {type: tensor, of: [char, uchar], doc: "[..., K, N]"}
  a_zero_point: {type: int, default: 0}
  b_zero_point: {type: int, default: 0}
  dst:
    type: tensor
    access: write
    of: int
    doc: "[..., M, N]"
    rank: product_rank
    shape: >-
      i == product_rank - 1 ? columns : i == product_rank - 2 ? rows :
      a.shape[i - product_rank] == 1 ? b.shape[i - product_rank] : a.shape[i - product_rank]
let:
  transpose_a: 0
  transpose_b: 0
  words: ceil_div(reduction, 4)
  a_sets: a.batch * a.depth * a.height
  a_quads: ceil_div(rows, 4)
  b_quads: ceil_div(columns, 4)
params: {dot: portable}
scratch:
  a_words: {type: buffer, of: int, length: "4 * max(1, a_sets * a_quads * (words + 1))"}
  b_words: {type: buffer, of: int, length: "4 * max(1, weight_sets * b_quads * (words + 1))"}
steps:
  - name: pack_b
    params: {side: b}
    grid: {line: 4 * b_quads, set: weight_sets}
    template: kernels/gemm/int8_pack.cl
  - name: pack_a
    params: {side: a}
    grid: {line: 4 * a_quads, set: a_sets}
    template: kernels/gemm/int8_pack.cl
  - name: multiply
    grid: {s: b_quads, quad: a_quads, batch: batches}
    template: kernels/gemm/int8.cl
variants:
  - std/nvidia_matmul_int8
  - {name: arm_dot8_accumulate, classes: [mali], needs: [arm_dot8_accumulate], params: {dot: arm_accumulate}}
  - {name: arm_dot8, classes: [mali], needs: [arm_dot8], params: {dot: arm}}
  - {name: dot8, needs: [dot8], params: {dot: khr}}
---
kiln: 1
op: fully_connected
extends: std/gemm
doc: Multiplies each run of channels by the weights, and adds the bias.
axes: bdhwc
params: {problem: convolution, source: src, spatial_axes: 0, transposed: 0}
args:
  src: {type: tensor, doc: "[..., I]"}
  weights: {type: tensor, const: true, storage: dense, rank: 2, doc: "[O, I]"}
  bias: {type: tensor, const: true, optional: true, storage: dense, doc: "[O]"}
  dst: {type: tensor, access: write, like: src, channels: "weights.shape[-2]", doc: "[..., O]"}
let:
  phase_rows: src.batch * src.depth * src.height * src.width
  phase_depth: reduction
  phased: 1
  rows: phase_rows
  columns: weights.shape[-2]
  reduction: weights.shape[-1]
  tap_depth: reduction
require:
  - {check: src.rank >= 1, message: src must have at least one axis}
  - {check: src.channels == reduction, message: src and weights must agree in their last axis}
  - check: "!bias.present || (bias.rank == 1 && bias.channels == columns)"
    message: bias must hold one value for each output
variants: [std/nvidia_fully_connected, std/desktop_conv2d, std/cpu_gemm, std/gpu_gemm]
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
    template: kernels/gemm/sliced.cl
    largest_literal: 1
