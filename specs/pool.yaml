# Pooling over windows. The global forms are reductions, in reduce.yaml.
kiln: 1
op: pooling
abstract: true
axes: bdhwc
args:
  src: {type: tensor, doc: "[N, W, C], [N, H, W, C] or [N, D, H, W, C]."}
  kernel: {type: ints, doc: The window's size on each axis between N and C.}
  strides: {type: ints, default: [], doc: Empty means ones.}
  pads: {type: ints, default: [], doc: "Before each axis, then after each. Empty means zeros."}
  dilations: {type: ints, default: [], doc: Empty means ones.}
  ceil_mode:
    type: bool
    default: false
    doc: Keep a last window that runs past the padding, if it starts before the end of src.
  dst: {type: tensor, access: write, of: src, rank: src.rank, shape: '${require("kernels.reduce.pooled_shape")}'}
require:
  - check: kernel.length >= 1 && kernel.length == src.rank - 2 && all(k, kernel.length, kernel[k] > 0)
    message: kernel must hold a positive size for each axis between the first and the last
  - check: strides.length == 0 || (strides.length == kernel.length && all(k, strides.length, strides[k] > 0))
    message: strides must be empty, or hold a positive number for each item of kernel
  - check: dilations.length == 0 || (dilations.length == kernel.length && all(k, dilations.length, dilations[k] > 0))
    message: dilations must be empty, or hold a positive number for each item of kernel
  - check: pads.length == 0 || (pads.length == 2 * kernel.length && all(k, pads.length, pads[k] >= 0))
    message: pads must be empty, or hold two numbers that are not negative for each item of kernel
  - check: >-
      all(k, kernel.length, (kernel[k] - 1) * (dilations.length ? dilations[k] : 1) <
      src.shape[k + 1] + (pads.length ? pads[k] + pads[k + kernel.length] : 0) +
      (ceil_mode && strides.length ? strides[k] - 1 : 0))
    message: the window is larger than the padded input
  - check: >-
      all(k, kernel.length, src.shape[k + 1] + (pads.length ? pads[k] + pads[k + kernel.length] : 0) + (strides.length ? strides[k] : 1) < 1 << 31)
    message: the padded input is too large for 32-bit positions
let: {whole: 1, paired: 1, row_slices: dst.slices}
variants: [std/wide_halves]
grid: {column: dst.width * row_slices, y: dst.height, z: dst.depth, n: dst.batch}
---
kiln: 1
op: max_pool
doc: The largest element of each window, in one to three dimensions, or NaN if it holds one. Padding takes no part.
extends: pooling
args:
  src: {type: tensor, of: [FLT, char, uchar], doc: "[N, W, C], [N, H, W, C] or [N, D, H, W, C]."}
template: kernels/reduce/max_pool.cl
---
kiln: 1
op: max_pool_indices
doc: >-
  Where the element that max_pool gives lies, as a row-major position among the pooled axes. Of equal elements it takes the
  first, and a window of padding alone gives -1.
extends: max_pool
args:
  column_major: {type: bool, default: false, doc: The first pooled axis counts fastest.}
  among_planes: {type: bool, default: false, doc: 'Count as ONNX does, through all of a tensor [N, C, ...].'}
  dst: {type: tensor, access: write, of: [int, long], rank: src.rank, shape: '${require("kernels.reduce.pooled_shape")}'}
let:
  pooled_axes: kernel.length
  plane_size: product(k, kernel.length, src.shape[k + 1])
variants: []
template: kernels/reduce/max_pool_indices.cl
---
kiln: 1
op: average_pool
doc: The mean of each window, in one to three dimensions.
extends: pooling
args:
  count_include_pad: {type: bool, default: false, doc: Count the padding as zeros instead of leaving it out.}
template: kernels/reduce/average_pool.cl
