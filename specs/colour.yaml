# Colours of pictures, which are [H, W, C] or [N, H, W, C]. White is 255, 65535 or 1.0.
kiln: 1
op: picture_runs
abstract: true
# An op names its template as `convert`, and gives the channels of each of its pictures as `planes`, where
# `either` is 3 or 4. It lets `columns`, `rows` and `frames` be their size.
params: {block: 1}
variants:
  - name: packed3
    storages: [dense]
    params: {either: 3}
    when: &packed ${require("kernels.picture.runs").condition(planes, either)}
    grid: &runs
      x: {size: columns, step: '${require("kernels.picture.runs").length(planes, either)}'}
      y: {size: rows, step: block}
      b: frames
    attributes: &hint ['${require("kernels.picture.packed").hint()}']
  - {name: packed4, storages: [dense], params: {either: 4}, when: *packed, grid: *runs, attributes: *hint}
grid: {x: {size: columns, step: block}, y: {size: rows, step: block}, b: frames}
template: kernels/picture/each_run.cl
---
kiln: 1
op: from_picture
extends: picture_runs
abstract: true
args:
  src: {type: tensor, of: [FLT, uchar, ushort]}
let: {columns: src.width, rows: src.height, frames: src.batch}
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
---
kiln: 1
op: rgb_to_gray
extends: from_picture
doc: 0.299 R + 0.587 G + 0.114 B, of RGB or RGBA.
args:
  dst: {type: tensor, access: write, like: src, channels: 1}
params: {convert: kernels/colour/gray.cl, planes: {src: either, dst: 1}}
let: {first_weight: 0.299, third_weight: 0.114}
require:
  - {check: src.channels == 3 || src.channels == 4, message: src must have 3 or 4 channels}
---
kiln: 1
op: bgr_to_gray
extends: rgb_to_gray
doc: 0.299 R + 0.587 G + 0.114 B, of BGR or BGRA.
let: {first_weight: 0.114, third_weight: 0.299}
---
kiln: 1
op: gray_to_rgb
extends: from_picture
doc: Repeats gray in three channels.
args:
  src: {type: tensor, of: [FLT, uchar, ushort], channels: 1}
  channels: {type: int, default: 3, doc: Of dst. 4 adds an opaque alpha.}
  dst: {type: tensor, access: write, like: src, channels: channels}
params: {convert: kernels/colour/channels.cl, planes: {src: 1, dst: either}}
require:
  - {check: channels == 3 || channels == 4, message: channels must be 3 or 4}
---
kiln: 1
op: rgb_to_rgba
extends: from_picture
doc: Adds an opaque alpha to RGB or BGR.
args:
  src: {type: tensor, of: [FLT, uchar, ushort], channels: 3}
  swap: {type: bool, default: false, doc: Also swap red and blue.}
  dst: {type: tensor, access: write, like: src, channels: 4}
params: {convert: kernels/colour/channels.cl, planes: {src: 3, dst: 4}}
---
kiln: 1
op: rgba_to_rgb
extends: rgb_to_rgba
doc: Drops the alpha of RGBA or BGRA.
args:
  src: {type: tensor, of: [FLT, uchar, ushort], channels: 4}
  dst: {type: tensor, access: write, like: src, channels: 3}
params: {planes: {src: 4, dst: 3}}
---
kiln: 1
op: demosaic
extends: from_picture
doc: From a Bayer mosaic to RGB, by bilinear interpolation. Pixels on the edge repeat their neighbours inside.
args:
  src: {type: tensor, of: [FLT, uchar, ushort], channels: 1, doc: 'At least 3 by 3.'}
  pattern: {type: int, default: 0, doc: 'The top left 2 by 2, row by row: 0 is RGGB, 1 GRBG, 2 GBRG and 3 BGGR.'}
  bgr: {type: bool, default: false, doc: Give BGR.}
  dst: {type: tensor, access: write, like: src, channels: 3}
params: {convert: kernels/colour/demosaic.cl, planes: {src: 1, dst: 3}}
require:
  - {check: pattern >= 0 && pattern <= 3, message: pattern must be from 0 to 3}
  - {check: src.height >= 3 && src.width >= 3, message: src must be at least 3 by 3}
---
kiln: 1
op: yuv
extends: picture_runs
abstract: true
params: {block: 2, v_first: false}
let:
  red: "standard == 709 ? 0.2126 : 0.299"
  blue: "standard == 709 ? 0.0722 : 0.114"
  green: 1 - red - blue
  # What U adds to blue, and V to red.
  blue_u: 2 * (1 - blue)
  red_v: 2 * (1 - red)
require:
  - {check: standard == 601 || standard == 709, message: standard must be 601 or 709}
---
kiln: 1
op: from_yuv
extends: yuv
abstract: true
args:
  luma: {type: tensor, of: [FLT, uchar, ushort], channels: 1, doc: '[H, W, 1] or [N, H, W, 1]'}
params: {convert: kernels/colour/from_yuv.cl}
let:
  columns: luma.width
  rows: luma.height
  frames: luma.batch
  # Of the first and the second chroma in memory, in each channel of dst.
  gain_u1: "v_first != bgr ? (bgr ? blue_u : red_v) : 0.0"
  gain_u2: "-(v_first ? red * red_v : blue * blue_u) / green"
  gain_u3: "v_first == bgr ? (bgr ? red_v : blue_u) : 0.0"
  gain_v1: "v_first == bgr ? (bgr ? blue_u : red_v) : 0.0"
  gain_v2: "-(v_first ? blue * blue_u : red * red_v) / green"
  gain_v3: "v_first != bgr ? (bgr ? red_v : blue_u) : 0.0"
require:
  - {check: luma.rank >= 3, message: 'luma needs a height, a width and one channel'}
  - {check: channels == 3 || channels == 4, message: channels must be 3 or 4}
---
kiln: 1
op: nv12_to_rgb
extends: from_yuv
doc: From YUV 4:2:0 with U and V in one plane. Each chroma serves 2 by 2 pixels, and results saturate.
args:
  chroma:
    {type: tensor, of: luma, like: luma, height: (luma.height + 1) / 2, width: (luma.width + 1) / 2, channels: 2}
  standard: {type: int, default: 601, doc: 'BT.601 or BT.709, by its number.'}
  full_range: {type: bool, default: false, doc: 'Else the luma of bytes is from 16 to 235, and chroma from 16 to 240.'}
  bgr: {type: bool, default: false, doc: Give BGR.}
  channels: {type: int, default: 3, doc: Of dst. 4 adds an opaque alpha.}
  dst: {type: tensor, access: write, like: luma, channels: channels}
params: {planes: {luma: 1, chroma: 2, dst: either}}
---
kiln: 1
op: nv21_to_rgb
extends: nv12_to_rgb
doc: As nv12_to_rgb, with V before U.
params: {v_first: true}
---
kiln: 1
op: i420_to_rgb
extends: from_yuv
doc: As nv12_to_rgb, with a plane for U and one for V.
args:
  u: {type: tensor, of: luma, like: luma, height: (luma.height + 1) / 2, width: (luma.width + 1) / 2}
  v: {type: tensor, of: luma, like: u}
  standard: {type: int, default: 601, doc: 'BT.601 or BT.709, by its number.'}
  full_range: {type: bool, default: false, doc: As for nv12_to_rgb.}
  bgr: {type: bool, default: false, doc: Give BGR.}
  channels: {type: int, default: 3, doc: Of dst. 4 adds an opaque alpha.}
  dst: {type: tensor, access: write, like: luma, channels: channels}
params: {planes: {luma: 1, u: 1, v: 1, dst: either}, planar: true}
---
kiln: 1
op: to_yuv
extends: yuv
abstract: true
args:
  src: {type: tensor, of: [FLT, uchar, ushort], doc: RGB or RGBA.}
  standard: {type: int, default: 601, doc: 'BT.601 or BT.709, by its number.'}
  full_range: {type: bool, default: false, doc: As for nv12_to_rgb.}
  bgr: {type: bool, default: false, doc: src is BGR or BGRA.}
  average: {type: bool, default: false, doc: 'Chroma is that of the mean of 2 by 2 pixels, and not of the top left one.'}
  luma: {type: tensor, access: write, like: src, channels: 1}
params: {convert: kernels/colour/to_yuv.cl}
let:
  columns: src.width
  rows: src.height
  frames: src.batch
  # Of each channel of src, in luma and in the first and the second chroma in memory.
  weight_y1: "bgr ? blue : red"
  weight_y2: green
  weight_y3: "bgr ? red : blue"
  first_span: "v_first ? red_v : blue_u"
  second_span: "v_first ? blue_u : red_v"
  weight_u1: "((v_first != bgr ? 1 : 0) - weight_y1) / first_span"
  weight_u2: -green / first_span
  weight_u3: "((v_first == bgr ? 1 : 0) - weight_y3) / first_span"
  weight_v1: "((v_first == bgr ? 1 : 0) - weight_y1) / second_span"
  weight_v2: -green / second_span
  weight_v3: "((v_first != bgr ? 1 : 0) - weight_y3) / second_span"
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
  - {check: src.channels == 3 || src.channels == 4, message: src must have 3 or 4 channels}
---
kiln: 1
op: rgb_to_nv12
extends: to_yuv
doc: To YUV 4:2:0 with U and V in one plane.
args:
  chroma:
    {type: tensor, access: write, like: src, height: (src.height + 1) / 2, width: (src.width + 1) / 2, channels: 2}
params: {planes: {src: either, luma: 1, chroma: 2}}
---
kiln: 1
op: rgb_to_nv21
extends: rgb_to_nv12
doc: As rgb_to_nv12, with V before U.
params: {v_first: true}
---
kiln: 1
op: rgb_to_i420
extends: to_yuv
doc: As rgb_to_nv12, with a plane for U and one for V.
args:
  u: {type: tensor, access: write, like: src, height: (src.height + 1) / 2, width: (src.width + 1) / 2, channels: 1}
  v: {type: tensor, access: write, like: u}
params: {planes: {src: either, luma: 1, u: 1, v: 1}, planar: true}
---
kiln: 1
op: each_pixel
abstract: true
args:
  src: {type: tensor, of: [FLT, uchar, ushort]}
params: {pictures: true}
---
kiln: 1
op: each_colour
extends: each_pixel
abstract: true
require:
  - {check: src.channels == 3 || src.channels == 4, message: src must have 3 or 4 channels}
---
kiln: 1
op: rgb_to_bgr
extends: each_colour
doc: Swaps red and blue. An alpha stays.
elementwise: in_out_value = in_out_value.zyxw;
---
kiln: 1
op: bgr_to_rgb
extends: rgb_to_bgr
doc: The same as rgb_to_bgr.
---
kiln: 1
op: color_matrix
extends: each_colour
doc: matrix * colour + offset. Integers saturate, and an alpha stays.
args:
  matrix: {type: floats, length: 9, doc: 3 rows of 3. Each row gives one channel of dst.}
  offset: {type: float3, default: [0.0, 0.0, 0.0], doc: In the picture's own values.}
elementwise: |
  const float4 given = convert_float4(in_out_value);
  float4 mapped = (float4)(args.offset, 0.0f);
  % for c = 0, 2 do
  mapped += given.s${c} * (float4)(args.matrix[${c}], args.matrix[${c + 3}], args.matrix[${c + 6}], 0.0f);
  % end
  in_out_value = (${T})(${require("kernels.picture.values").narrow("mapped", args.src.compute, 4)}.xyz, in_out_value.w);
---
kiln: 1
op: srgb_to_linear
extends: each_pixel
doc: Undoes sRGB's transfer function. A fourth channel is an alpha, and stays. Floats are not clamped.
require:
  - {check: src.channels <= 4, message: src may have at most 4 channels}
params: {encodes: false}
elementwise: |
  % include("kernels/colour/srgb.cl")
---
kiln: 1
op: linear_to_srgb
extends: srgb_to_linear
doc: Applies sRGB's transfer function. A fourth channel is an alpha, and stays. Floats are not clamped.
params: {encodes: true}
---
kiln: 1
op: lut
extends: each_pixel
doc: >-
  Looks each value up. An integer is an index, and takes the last entry if it is past that. For floats the
  table spans 0 to 1, and is interpolated.
args:
  table:
    type: tensor
    of: [FLT, uchar, ushort]
    storage: dense
    doc: '[entries], or [entries, C] for a table for each of up to 4 channels.'
  dst: {type: tensor, access: write, of: table}
require:
  - {check: table.count > 0, message: table is empty}
  - check: table.rank == 1 || table.rank == 2 && (table.channels == 1 || table.channels == src.channels && src.channels <= 4)
    message: 'table must be [entries], or [entries, C] where src has C channels, at most 4'
elementwise: |
  % include("kernels/colour/lut.cl")
---
kiln: 1
op: lut3d
extends: each_colour
doc: Looks each colour up in a cube, by tetrahedral interpolation. An alpha stays.
args:
  table:
    type: tensor
    of: float
    storage: dense
    doc: >-
      [N, N, N, 3] by blue, green and red, as a .cube file lists it. It holds RGB from 0 to 1. A fourth
      channel is ignored, and makes it faster to read.
require:
  - check: table.rank == 4 && table.shape[0] >= 2 && table.shape[1] == table.shape[0] && table.shape[2] == table.shape[0]
    message: 'table must be [N, N, N, 3], with an N of at least 2'
  - {check: table.channels == 3 || table.channels == 4, message: table must have 3 or 4 channels}
  - {check: 'table.strides[-1] == 1', message: "the channels of table must lie side by side"}
elementwise: |
  % include("kernels/colour/lut3d.cl")
