# Warps of pictures, with OpenCV's results and defaults. docs/filters.md describes them.
kiln: 1
op: warping
abstract: true
params: {ties: even}
args:
  src: {type: tensor, of: [FLT, uchar, ushort], doc: '[H, W, C] or [N, H, W, C]'}
let: {length: 1, depth: 1, packed_places: 1}
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
  - {check: src.count > 0 || dst.count == 0, message: an empty picture cannot be sampled}
  - {check: "max(src.height, src.width, dst.height, dst.width) <= 1 << 24", message: a side may have at most 2^24 pixels}
  - {check: interpolation >= 0 && interpolation <= 2, message: 'interpolation must be 0, 1 or 2'}
  - {check: border >= 0 && border <= 4, message: border must be from 0 to 4}
variants:
  - &on_cpu
    name: cpu_1
    classes: [cpu]
    storages: [dense]
    params: {channels: 1, <<: &tile {tile_x: 256, tile_y: 16}}
    when:
      - &packed ${require("kernels.picture.packed").condition({src = channels, dst = channels})}
      - packed_places && dst.width >= 16 && src.strides[-3] >= 0
    grid: {left: {size: dst.width - 15, step: tile_x}, top: {size: dst.height, step: tile_y}, b: dst.batch}
    workgroup: [1]
    template: kernels/warp/cpu_warp.cl
  - {<<: *on_cpu, name: cpu_3, params: {channels: 3, <<: *tile}}
  - {<<: *on_cpu, name: cpu_4, params: {channels: 4, <<: *tile}}
  - &on_gpu
    name: packed_1
    classes: [gpu]
    storages: [dense]
    params: {channels: 1}
    let:
      length: '${backend == "gles" and 4 or 1}'
      depth: &depth 'length > 1 ? 1 : ${class.local_memory and 4 or 2}'
    when: [*packed, dst.width % length == 0]
    grid: {x: {size: dst.width, step: length}, y: {size: dst.height, step: depth}, b: dst.batch}
    attributes: ['${require("kernels.picture.packed").hint()}']
  - {<<: *on_gpu, name: packed_3, params: {channels: 3}}
  - {<<: *on_gpu, name: packed_4, params: {channels: 4}, let: {depth: *depth}, when: [*packed, src.aligned && dst.aligned]}
grid: {x: {size: dst.width, step: length}, y: {size: dst.height, step: depth}, s: dst.slices, b: dst.batch}
workgroup: [32, 4, 1]
template: kernels/warp/warp.cl
---
kiln: 1
op: warp_affine
extends: warping
doc: Moves a picture by an affine matrix, as OpenCV's `warpAffine`. Pixel i has its centre at i.
params: {place: kernels/warp/affine.cl, ties: up}
args:
  matrix: {type: floats, length: 6, doc: 'Two rows of three, which take (x, y, 1) of src to dst.'}
  height: {type: int, default: 0, doc: 'Of dst. Zero: that of src.'}
  width: {type: int, default: 0, doc: The same.}
  inverse: {type: bool, default: false, doc: The matrix takes dst to src.}
  interpolation: {type: int, default: 1, doc: '0 takes the nearest pixel, 1 is bilinear, and 2 is bicubic.'}
  border: {type: int, default: 0, doc: '0 has border_value, 1 repeats the edge, 2 reflects, 3 wraps, and 4 reflects about the outer pixels.'}
  border_value: {type: float4, default: [0, 0, 0, 0], doc: One for each channel.}
  dst: {type: tensor, access: write, like: src, height: "height ? height : src.height", width: "width ? width : src.width"}
let:
  determinant: matrix[0] * matrix[4] - matrix[1] * matrix[3]
  xx: "inverse ? matrix[0] : matrix[4] / determinant"
  xy: "inverse ? matrix[1] : -matrix[1] / determinant"
  yx: "inverse ? matrix[3] : -matrix[3] / determinant"
  yy: "inverse ? matrix[4] : matrix[0] / determinant"
  x0: "inverse ? matrix[2] : -xx * matrix[2] - xy * matrix[5]"
  y0: "inverse ? matrix[5] : -yx * matrix[2] - yy * matrix[5]"
require:
  - {check: inverse || determinant != 0, message: the matrix has no inverse}
---
kiln: 1
op: warp_perspective
extends: warp_affine
doc: Moves a picture by a homography, as OpenCV's `warpPerspective`.
params: {place: kernels/warp/perspective.cl, ties: even}
args:
  matrix: {type: floats, length: 9, doc: 'Three rows of three, which take (x, y, 1) of src to a multiple of that of dst.'}
let:
  determinant: >-
    matrix[0] * (matrix[4] * matrix[8] - matrix[5] * matrix[7]) + matrix[1] * (matrix[5] * matrix[6] - matrix[3] * matrix[8]) +
    matrix[2] * (matrix[3] * matrix[7] - matrix[4] * matrix[6])
  xx: "inverse ? matrix[0] : (matrix[4] * matrix[8] - matrix[5] * matrix[7]) / determinant"
  xy: "inverse ? matrix[1] : (matrix[2] * matrix[7] - matrix[1] * matrix[8]) / determinant"
  x0: "inverse ? matrix[2] : (matrix[1] * matrix[5] - matrix[2] * matrix[4]) / determinant"
  yx: "inverse ? matrix[3] : (matrix[5] * matrix[6] - matrix[3] * matrix[8]) / determinant"
  yy: "inverse ? matrix[4] : (matrix[0] * matrix[8] - matrix[2] * matrix[6]) / determinant"
  y0: "inverse ? matrix[5] : (matrix[2] * matrix[3] - matrix[0] * matrix[5]) / determinant"
  wx: "inverse ? matrix[6] : (matrix[3] * matrix[7] - matrix[4] * matrix[6]) / determinant"
  wy: "inverse ? matrix[7] : (matrix[1] * matrix[6] - matrix[0] * matrix[7]) / determinant"
  w0: "inverse ? matrix[8] : (matrix[0] * matrix[4] - matrix[1] * matrix[3]) / determinant"
---
kiln: 1
op: remap
extends: warping
doc: Reads a picture at the places that a map gives, as OpenCV's `remap`.
params: {place: kernels/warp/map.cl}
args:
  map: {type: tensor, of: float, storage: dense, doc: '[height, width, 2]: x and y, in pixels of src. It may have a batch too.'}
  map_y: {type: tensor, of: float, storage: dense, optional: true, doc: '[height, width, 1]. With it, map has only x.'}
  interpolation: {type: int, default: 1, doc: As for warp_affine.}
  border: {type: int, default: 0, doc: As for warp_affine.}
  border_value: {type: float4, default: [0, 0, 0, 0], doc: One for each channel.}
  dst: {type: tensor, access: write, like: src, height: map.height, width: map.width}
let:
  packed_places: ${require("kernels.filter.rows").packed("map")} && (!map_y.present || map_y.strides[-2] == 1)
require:
  - check: "map.rank >= 3 && (map_y.present ? map.channels == 1 && map_y.shape == map.shape : map.channels == 2)"
    message: map needs two channels, or one and a map_y of its shape
  - {check: map.batch == 1 || map.batch == src.batch, message: 'give one map, or one for each picture'}
