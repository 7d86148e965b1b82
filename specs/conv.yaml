# A 1D convolution is a 2D one with a height of 1. Padding may be negative, which crops.
kiln: 1
op: convolution
abstract: true
extends: std/gemm
params: {problem: convolution, source: src, spatial_axes: 2, transposed: 0}
args:
  src: {type: tensor, doc: "[N, H, W, C]"}
  weights: {type: tensor, const: true, storage: dense, rank: 4, doc: "[O, KH, KW, C / groups]"}
  bias: {type: tensor, const: true, optional: true, storage: dense, doc: "[O]"}
  stride_x: {type: int, default: 1}
  stride_y: {type: int, default: 1}
  dilation_x: {type: int, default: 1}
  dilation_y: {type: int, default: 1}
  pad_left: {type: int, default: 0}
  pad_right: {type: int, default: 0}
  pad_top: {type: int, default: 0}
  pad_bottom: {type: int, default: 0}
  dst: {type: tensor, access: write, like: src, height: out_h, width: out_w, channels: outputs}
let:
  kernel_w: weights.shape[-2]
  kernel_h: weights.shape[-3]
  span_x: (kernel_w - 1) * dilation_x + 1
  span_y: (kernel_h - 1) * dilation_y + 1
  # The padded extent of the side that strides move over: the input, or a transpose's output.
  padded_w: src.width + pad_left + pad_right
  padded_h: src.height + pad_top + pad_bottom
  out_w: (padded_w - span_x) / stride_x + 1
  out_h: (padded_h - span_y) / stride_y + 1
  outputs: weights.shape[0]
  group_in: src.channels / groups
  group_out: outputs / groups
  weights_fit: weights.channels == group_in
  pixels: dst.batch * dst.depth * dst.height * dst.width
  pointwise: >-
    taps == 1 && stride_x == 1 && stride_y == 1 &&
    pad_left == 0 && pad_right == 0 && pad_top == 0 && pad_bottom == 0
  depthwise: group_in == 1 && group_out == 1
  rows: pixels
  columns: group_out
  taps: kernel_w * kernel_h
  tap_depth: group_in
  reduction: taps * group_in
  batches: groups
  weight_sets: groups
  tileable: groups == 1 || (group_in % 4 == 0 && group_out % 4 == 0)
  # For kernels/tiled/weighted.cl, where a transpose is `phases` products, if it can be.
  phased: groups == 1 || group_out % 4 == 0
  phase_rows: pixels
  phase_depth: reduction
require:
  - {check: src.rank > spatial_axes, message: src must have an axis for each direction and channels}
  - check: stride_x >= 1 && stride_y >= 1 && dilation_x >= 1 && dilation_y >= 1
    message: strides and dilations must be at least 1
  - {check: taps >= 1, message: the kernel must not be empty}
  - check: groups >= 1 && src.channels % groups == 0 && outputs % groups == 0
    message: groups must divide both the input and the output channels
  - {check: weights_fit, message: the channels of weights must match those of src}
  - check: "!bias.present || (bias.rank == 1 && bias.channels == outputs)"
    message: bias must hold one value for each output channel
  - check: padded_w >= span_x && padded_h >= span_y
    message: the kernel must fit inside the padded input
  - check: >-
      max(padded_w, padded_h, abs(pad_left), abs(pad_top), 16 * stride_x, 16 * stride_y) < 1 << 29
    message: padded sizes must be below 2^29, and strides below 2^25
scratch:
  packed: {type: buffer, length: packed_length}
  biases: {type: buffer, of: float, length: biases_length}
steps:
  - name: pack
    grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
    template: kernels/gemm/pack.cl
    largest_literal: 0
  - name: direct
    grid: {s: dst.slices, pixel: dst.batch * dst.depth * dst.height * dst.width}
    template: kernels/gemm/direct.cl
    largest_literal: 1
---
kiln: 1
op: depthwise_forms
abstract: true
variants:
  - name: cpu_depthwise
    classes: [cpu]
    storages: [dense]
    when: [depthwise, dst.channels % 8 == 0, "src.strides[-1] == 1", "dst.strides[-1] == 1"]
    params: {block_x: 7, block_s: 2, depth_step: 1}
    tune: {block_x: [4, 7, 8, 14]}
    let: &one_set {weight_sets: 1, columns: outputs}
    scratch:
      packed: {type: buffer, of: float, length: packed_length}
      biases: &biases {type: buffer, of: float, length: biases_length}
    steps:
      - &pack
        name: pack
        grid: {s: panels * block_s, k: "max(packed_rows, 1)", set: weight_sets}
        template: kernels/gemm/pack.cl
        largest_literal: 0
      - name: depthwise
        grid: {y: dst.height, b: dst.batch}
        workgroup: [1, 1]
        template: kernels/gemm/cpu_depthwise.cl
  - name: depthwise
    when: depthwise
    params: {block_x: 2, block_s: 1, depth_step: 1}
    tune: {block_x: [1, 2, 4]}
    let: *one_set
    scratch:
      packed: {type: buffer, length: packed_length}
      biases: *biases
    steps:
      - *pack
      - name: depthwise
        grid: {u: "ceil_div(dst.width, block_x)", y: dst.height, s: dst.slices, b: dst.batch}
        template: kernels/gemm/depthwise.cl
---
kiln: 1
op: conv2d
extends: convolution
doc: 2D convolution. It takes the depthwise and Winograd forms by itself where they are faster.
args:
  groups: {type: int, default: 1}
let:
  # For the blocks of gemm.yaml. A device of no known generation counts as a new one.
  load: pixels * dst.slices / device.compute_units
  generation: "device.generation ? device.generation : 99"
  wave: device.wave_size
  # For winograd.yaml.
  tile_w: 4
  tile_h: 4
  tiles_x: ceil_div(dst.width, tile_w)
  tiles_y: ceil_div(dst.height, tile_h)
  tiles: tiles_x * tiles_y * dst.batch
  points: (tile_w + kernel_w - 1) * (tile_h + kernel_h - 1)
  winograd_pays: "min(src.channels, outputs) >= least_channels && tiles >= least_tiles"
variants:
  - std/nvidia_depthwise_conv2d
  - std/nvidia_conv2d
  - std/desktop_depthwise_conv2d
  - std/desktop_conv2d
  - std/tiled_winograd
  - std/depthwise_forms
  - std/winograd_forms
  - std/cpu_gemm
  - std/gpu_conv2d
  - std/portable_gemm
---
kiln: 1
op: conv2d_1x1
extends: conv2d
doc: 2D convolution with a 1x1 kernel.
require:
  - {check: kernel_w == 1 && kernel_h == 1, message: the kernel must be 1x1}
variants: [std/nvidia_conv2d, std/desktop_conv2d, std/cpu_gemm, std/gpu_gemm, std/portable_gemm]
---
kiln: 1
op: depthwise_conv2d
extends: convolution
doc: 2D convolution of each channel alone. Channel c gives outputs c * multiplier and those after it.
args:
  weights:
    {type: tensor, const: true, storage: dense, rank: 4, doc: "[C * multiplier, KH, KW, 1]"}
let:
  groups: max(src.channels, 1)
  group_in: 1
variants: [std/nvidia_depthwise_conv2d, std/desktop_depthwise_conv2d, std/depthwise_forms]
---
kiln: 1
op: conv2d_transpose
extends: conv2d
doc: The transpose of conv2d, which upsamples by the strides. Padding is cut from the output.
params: {transposed: 1}
args:
  weights: {type: tensor, const: true, storage: dense, rank: 4, doc: "[C, KH, KW, O / groups]"}
  output_pad_x: {type: int, default: 0, doc: Added to the output's width.}
  output_pad_y: {type: int, default: 0, doc: Added to the output's height.}
let:
  padded_w: (src.width - 1) * stride_x + span_x + output_pad_x
  padded_h: (src.height - 1) * stride_y + span_y + output_pad_y
  out_w: padded_w - pad_left - pad_right
  out_h: padded_h - pad_top - pad_bottom
  outputs: weights.channels * groups
  weights_fit: weights.shape[0] == src.channels
  # Rows go phase by phase along x, so that neighbours use the same taps.
  phase_width: ceil_div(dst.width, stride_x)
  rows: dst.batch * dst.depth * dst.height * phase_width * stride_x
  phases: stride_x * stride_y
  phased: >-
    (groups == 1 || group_out % 4 == 0) && min(stride_x, dilation_x) == 1 && min(stride_y, dilation_y) == 1
  phase_rows: dst.batch * ceil_div(dst.height, stride_y) * phase_width
  phase_depth: ceil_div(kernel_w, stride_x) * ceil_div(kernel_h, stride_y) * group_in
require:
  - {check: output_pad_x >= 0 && output_pad_y >= 0, message: output padding must not be negative}
  - {check: out_w >= 0 && out_h >= 0, message: the padding must not exceed the output}
variants: [std/nvidia_conv2d, std/desktop_conv2d, std/cpu_gemm, std/portable_gemm]
---
kiln: 1
op: conv3d
extends: conv2d
doc: 3D convolution.
axes: bdhwc
params: {spatial_axes: 3}
args:
  src: {type: tensor, doc: "[N, D, H, W, C]"}
  weights: {type: tensor, const: true, storage: dense, rank: 5, doc: "[O, KD, KH, KW, C / groups]"}
  stride_z: {type: int, default: 1}
  dilation_z: {type: int, default: 1}
  pad_front: {type: int, default: 0}
  pad_back: {type: int, default: 0}
  dst:
    {type: tensor, access: write, like: src, depth: out_d, height: out_h, width: out_w, channels: outputs}
let:
  kernel_d: weights.shape[-4]
  span_z: (kernel_d - 1) * dilation_z + 1
  padded_d: src.depth + pad_front + pad_back
  out_d: (padded_d - span_z) / stride_z + 1
  taps: kernel_w * kernel_h * kernel_d
  pointwise: >-
    taps == 1 && max(stride_x, stride_y, stride_z) == 1 &&
    (pad_left | pad_right | pad_top | pad_bottom | pad_front | pad_back) == 0
require:
  - {check: stride_z >= 1 && dilation_z >= 1, message: strides and dilations must be at least 1}
  - {check: padded_d >= span_z, message: the kernel must fit inside the padded input}
  - check: max(padded_d, abs(pad_front), 16 * stride_z) < 1 << 29
    message: padded sizes must be below 2^29, and strides below 2^25
variants:
  [std/nvidia_depthwise_conv2d, std/nvidia_conv2d, std/desktop_conv2d, std/cpu_gemm, std/portable_gemm]
---
kiln: 1
op: conv3d_transpose
extends: conv3d
doc: The transpose of conv3d, which upsamples by the strides. Padding is cut from the output.
params: {transposed: 1}
args:
  weights: {type: tensor, const: true, storage: dense, rank: 5, doc: "[C, KD, KH, KW, O / groups]"}
  output_pad_x: {type: int, default: 0, doc: Added to the output's width.}
  output_pad_y: {type: int, default: 0, doc: Added to the output's height.}
  output_pad_z: {type: int, default: 0, doc: Added to the output's depth.}
let:
  padded_w: (src.width - 1) * stride_x + span_x + output_pad_x
  padded_h: (src.height - 1) * stride_y + span_y + output_pad_y
  padded_d: (src.depth - 1) * stride_z + span_z + output_pad_z
  out_w: padded_w - pad_left - pad_right
  out_h: padded_h - pad_top - pad_bottom
  out_d: padded_d - pad_front - pad_back
  outputs: weights.channels * groups
  weights_fit: weights.shape[0] == src.channels
  phase_width: ceil_div(dst.width, stride_x)
  rows: dst.batch * dst.depth * dst.height * phase_width * stride_x
  phases: stride_x * stride_y * stride_z
  phased: >-
    (groups == 1 || group_out % 4 == 0) &&
    min(stride_x, dilation_x) == 1 && min(stride_y, dilation_y) == 1 && min(stride_z, dilation_z) == 1
  phase_rows: dst.batch * ceil_div(dst.depth, stride_z) * ceil_div(dst.height, stride_y) * phase_width
  phase_depth: ceil_div(kernel_w, stride_x) * ceil_div(kernel_h, stride_y) * ceil_div(kernel_d, stride_z) * group_in
require:
  - check: output_pad_x >= 0 && output_pad_y >= 0 && output_pad_z >= 0
    message: output padding must not be negative
  - check: out_w >= 0 && out_h >= 0 && out_d >= 0
    message: the padding must not exceed the output
variants: [std/nvidia_conv2d, std/desktop_conv2d, std/cpu_gemm, std/portable_gemm]
