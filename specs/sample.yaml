# Ops that read pictures at places that a tensor gives. Those may be floats beside halves, which have too few digits.
kiln: 1
op: sampling
abstract: true
params: {block: 4}
let:
  sharers: ceil_div(dst.slices, block)
require:
  - {check: src.count > 0 || dst.count == 0, message: an empty picture cannot be sampled}
  - {check: "max(src.depth, src.height, src.width) <= 1 << 24", message: a side of src may have at most 2^24 pixels}
grid: {i: sharers * dst.width, y: dst.height, b: dst.batch}
---
kiln: 1
op: grid_sample
extends: sampling
doc: Reads a picture at the places that a grid gives, as PyTorch's `grid_sample` does.
args:
  src: {type: tensor, rank: 4, doc: '[N, H, W, C]'}
  grid: {type: tensor, of: [FLT, float], rank: 4, channels: 2, doc: '[N, height, width, 2]: x and y, from -1 to 1.'}
  mode: {type: int, default: 1, doc: '0 takes the nearest pixel, or at a tie the even one. 1 is linear, and 2 cubic.'}
  padding: {type: int, default: 0, doc: 'Outside, 0 has zeros, 1 repeats the edge, and 2 reflects about -1 and 1.'}
  align_corners: {type: bool, default: false, doc: '-1 and 1 are the centres of the outer pixels, not their far edges.'}
  dst: {type: tensor, access: write, like: src, height: grid.height, width: grid.width}
let:
  tap_count: 1 << mode
require:
  - {check: grid.batch == src.batch, message: each picture needs a grid}
  - {check: mode >= 0 && mode <= 2, message: 'mode must be 0, 1 or 2'}
  - {check: padding >= 0 && padding <= 2, message: 'padding must be 0, 1 or 2'}
template: kernels/sample/grid.cl
---
kiln: 1
op: grid_sample3d
extends: grid_sample
doc: The same as grid_sample, for volumes.
axes: bdhwc
args:
  src: {type: tensor, rank: 5, doc: '[N, D, H, W, C]'}
  grid: {type: tensor, of: [FLT, float], rank: 5, channels: 3, doc: '[N, depth, height, width, 3]: x, y and z.'}
  dst: {type: tensor, access: write, like: src, depth: grid.depth, height: grid.height, width: grid.width}
grid: {i: sharers * dst.width, y: dst.height, z: dst.depth, b: dst.batch}
---
kiln: 1
op: roi_align
extends: sampling
doc: Parts each box of a picture into bins, and pools bilinear samples of each bin, as Mask R-CNN does.
args:
  src: {type: tensor, rank: 4, doc: '[N, H, W, C]'}
  boxes: {type: tensor, of: [FLT, float], rank: 2, channels: 4, doc: '[R, 4]: left, top, right and bottom.'}
  pictures:
    {type: tensor, of: [int, long], storage: dense, rank: 1, doc: '[R]: the picture of each box. One that is out of range gives zeros.'}
  height: {type: int, doc: In bins.}
  width: {type: int, doc: In bins.}
  scale: {type: float, default: 1.0, doc: Takes boxes to pixels of src.}
  samples: {type: int, default: 0, doc: 'Along each side of a bin, up to 1,024. Zero: its size in pixels, rounded up.'}
  aligned: {type: bool, default: true, doc: 'Pixel i has its centre at i + 0.5. Else it is at i, and a box is at least a pixel wide.'}
  mode: {type: int, default: 0, doc: "0 takes the mean. 1 takes the largest of the samples' weighted corners, as ONNX does."}
  dst: {type: tensor, access: write, like: src, batch: "boxes.shape[0]", height: height, width: width}
require:
  - {check: "pictures.count == boxes.shape[0]", message: each box needs a picture}
  - height >= 1 && width >= 1
  - {check: samples >= 0 && samples <= 1024, message: 'samples must be from 0 to 1,024'}
  - {check: mode == 0 || mode == 1, message: mode must be 0 or 1}
template: kernels/sample/roi.cl
