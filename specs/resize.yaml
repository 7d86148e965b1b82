kiln: 1
op: scaling_on_cpus
abstract: true
variants:
  # `scaled` says that kernels/warp/covered.cl suits, and `stride` is the pixels of src for one of dst, across.
  - &on_cpu
    name: cpu_1
    classes: [cpu]
    storages: [dense]
    params: {channels: 1, <<: &tile {longest: 8192, widest: 1024, band: 16}}
    let: {span: "min(widest, floor((longest / channels - 4) / max(stride, 1.0)) - 16)"}
    when:
      - ${require("kernels.picture.packed").condition({src = channels, dst = channels})}
      - scaled && dst.width >= 16 && src.width * channels >= 16 && span >= 16
    grid: {segment: "ceil_div(dst.width - 15, span)", top: {size: dst.height, step: band}, b: dst.batch}
    workgroup: [1]
    template: kernels/warp/cpu_scale.cl
  - {<<: *on_cpu, name: cpu_3, params: {channels: 3, <<: *tile}}
  - {<<: *on_cpu, name: cpu_4, params: {channels: 4, <<: *tile}}
---
kiln: 1
op: scaling_on_gpus
abstract: true
variants:
  - &on_gpu
    name: packed_1
    classes: [gpu]
    storages: [dense]
    params: {channels: 1}
    let: {depth: '${class.local_memory and 4 or 1}'}
    when: [scaled, &rows '${require("kernels.picture.packed").condition({src = channels, dst = channels})}']
    grid: {x: dst.width, y: {size: dst.height, step: depth}, b: dst.batch}
    template: kernels/warp/area.cl
  - {<<: *on_gpu, name: packed_3, params: {channels: 3}}
  - {<<: *on_gpu, name: packed_4, params: {channels: 4}, when: [scaled, *rows, src.aligned && dst.aligned]}
---
kiln: 1
op: resize
doc: Scales pictures to a new height and width. Positions past the edge take the edge's value.
args:
  src: {type: tensor, of: [FLT, uchar, char, int, ushort], doc: '[N, H, W, C] or [H, W, C]'}
  height: {type: int, doc: Of dst.}
  width: {type: int, doc: Of dst.}
  mode: {type: int, default: 0, doc: '0 takes the nearest pixel, and 1 is bilinear.'}
  coordinates:
    type: int
    default: 0
    doc: >-
      Where pixel d of dst lies in src. 0 matches centres, at (d + 0.5) / scale - 0.5. 1 matches the
      corner pixels. 2 is d / scale. 3 is as 0, but an axis of one pixel takes the first.
      4 is (d + 0.5) / scale.
  rounding:
    type: int
    default: 0
    doc: Which pixel is nearest. 0 rounds a half down, 1 rounds it up, 2 is floor, and 3 is ceiling.
  scale_y: {type: float, default: 0.0, doc: 'The scale of the height. Zero: that of dst over src.'}
  scale_x: {type: float, default: 0.0, doc: The same for the width.}
  dst: {type: tensor, access: write, like: src, height: height, width: width}
params: {linear: true}
let:
  unsigned: '${args.src.element.signed and 0 or 1}'
  scaled: unsigned && mode == 1
  stride: pixel_step_x
  whole: 1
  paired: 1
  row_width: dst.width
  row_slices: dst.slices
  # Where the pixels of dst lie in src.
  scaled_width: "scale_x > 0 ? scale_x * src.width : float(max(width, 1))"
  pixel_step_x: >-
    (coordinates == 1 || coordinates == 3) && width <= 1 ? 0.0 :
    coordinates == 1 ? (src.width - 1) / (scaled_width - 1) : src.width / scaled_width
  first_pixel_x: >-
    coordinates == 1 || coordinates == 2 || coordinates == 3 && width <= 1 ? 0.0 :
    0.5 * src.width / scaled_width - (coordinates == 4 ? 0.0 : 0.5)
  scaled_height: "scale_y > 0 ? scale_y * src.height : float(max(height, 1))"
  pixel_step_y: >-
    (coordinates == 1 || coordinates == 3) && height <= 1 ? 0.0 :
    coordinates == 1 ? (src.height - 1) / (scaled_height - 1) : src.height / scaled_height
  first_pixel_y: >-
    coordinates == 1 || coordinates == 2 || coordinates == 3 && height <= 1 ? 0.0 :
    0.5 * src.height / scaled_height - (coordinates == 4 ? 0.0 : 0.5)
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
  - height >= 0 && width >= 0
  - {check: mode == 0 || mode == 1, message: mode must be 0 or 1}
  - {check: coordinates >= 0 && coordinates <= 4, message: coordinates must be from 0 to 4}
  - {check: rounding >= 0 && rounding <= 3, message: rounding must be from 0 to 3}
  - scale_y >= 0 && scale_x >= 0
  - {check: src.count > 0 || dst.count == 0, message: an empty picture cannot be enlarged}
variants:
  - std/wide_halves
  - scaling_on_cpus
  - scaling_on_gpus
  - &packed
    name: nearest_1
    classes: [gpu]
    storages: [dense]
    params: {channels: 1}
    when:
      - &nearest unsigned && mode == 0
      - &rows ${require("kernels.picture.packed").condition({src = channels, dst = channels})}
  - {<<: *packed, name: nearest_3, params: {channels: 3}}
  - {<<: *packed, name: nearest_4, params: {channels: 4}, when: [*nearest, *rows, src.aligned && dst.aligned]}
grid: {i: row_slices * row_width, y: dst.height, b: dst.batch}
largest_literal: "dst.count <= 1 << 22 ? 1 : -1"
prelude: |
  /* The slack keeps an exact tie from falling either way by rounding error. */
  int nearest_pixel(float p, int rounding, int size)
  {
    const float slack = (p + 1.0f) * 0x1p-22f, shift = rounding < 2 ? 0.5f : 0.0f;
    p = rounding == 1 || rounding == 2 ? floor(p + shift + slack) : ceil(p - shift - slack);
    return clamp(convert_int_sat(p), 0, size - 1);
  }
body: |
  % include("kernels/move/row.cl", { out = args.dst })
  const float from_x = x * args.pixel_step_x + args.first_pixel_x;
  const float from_y = y * args.pixel_step_y + args.first_pixel_y;
  % local T = args.dst.compute.float and types.float or args.dst.compute
  % local slices = include("kernels/move/slices.cl", { T = T })
  ${T:vector(slices.lanes)} value;
  if (args.mode == 0) {
    const int x0 = nearest_pixel(from_x, args.rounding, args.src.Width());
    const int y0 = nearest_pixel(from_y, args.rounding, args.src.Height());
    value = ${slices.read("x0, y0, s, b")};
  } else {
  % if params.wide then
    const int2 last = (int2)(args.src.Width(), args.src.Height()) - 1;
    const float2 from = clamp((float2)(from_x, from_y), (float2)(0), convert_float2(last)), part = from - floor(from);
    const int2 low = convert_int2(from), high = min(low + 1, last);
    const float8 above = mix(${slices.read("low.x, low.y, s, b")}, ${slices.read("high.x, low.y, s, b")}, part.x);
    const float8 below = mix(${slices.read("low.x, high.y, s, b")}, ${slices.read("high.x, high.y, s, b")}, part.x);
    value = mix(above, below, part.y);
  % elseif T.float then
    value = args.src.ReadBilinear<float>(from_x, from_y, s, b);
  % else
    value = convert_${T:vector(4)}_sat_rte(args.src.ReadBilinear<float>(from_x, from_y, s, b));
  % end
  }
  ${slices.write("value", "x, y, s, b")};
---
kiln: 1
op: resize_area
doc: Gives each pixel the mean of the area that it covers, as OpenCV's `resize` with `INTER_AREA`. Shrinking does not alias.
args:
  src: {type: tensor, of: [FLT, uchar, ushort], doc: '[H, W, C] or [N, H, W, C]'}
  height: {type: int, doc: Of dst.}
  width: {type: int, doc: Of dst.}
  dst: {type: tensor, access: write, like: src, height: height, width: width}
let:
  scaled: 1
  depth: 1
  stride: float(src.width) / max(width, 1)
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
  - {check: src.count > 0 || dst.count == 0, message: an empty picture cannot be enlarged}
  - check: "max(src.height * height, src.width * width) <= 1 << 30"
    message: the product of a side's old and new sizes may be at most 2^30
variants:
  - scaling_on_cpus
  - scaling_on_gpus
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
template: kernels/warp/area.cl
---
kiln: 1
op: resample
doc: >-
  Scales one axis. Its filter can widen so that shrinking does not alias. A picture takes a step for each axis.
axes: bdhwc
args:
  src: {type: tensor}
  axis: {type: int, doc: Negative counts from the last.}
  size: {type: int, doc: Of that axis in dst.}
  mode: {type: int, default: 1, doc: '0 takes the nearest element, 1 is linear, and 2 is cubic.'}
  rounding: {type: int, default: 0, doc: As for resize.}
  antialias: {type: bool, default: true, doc: 'Where the axis shrinks, widen the filter as much.'}
  coordinates:
    type: int
    default: 0
    doc: As for resize. 5 is as 0, but keeps the middle in place where the scale gives no whole size.
  scale: {type: float, default: 0.0, doc: 'Zero: that of dst over src. Else it must give the size, to within 1.'}
  cubic_a: {type: float, default: -0.75, doc: "The cubic's slope at a distance of 1. Pillow has -0.5."}
  exclude_outside: {type: bool, default: false, doc: 'Leave out what is past the edge, as Pillow does, instead of repeating the edge.'}
  dst: {type: tensor, access: write, like: src, shape: "i - src.rank == along ? size : src.shape[i]"}
let:
  along: "axis < 0 ? axis : axis - src.rank"
  given: src.shape[axis]
  row_width: dst.width
  row_slices: dst.slices
  ratio: "scale > 0 ? scale : float(size) / given"
  # Element d lies at (d * gain + lead) / divisor + shift, which rounds as ONNX Runtime's positions do.
  pinned: coordinates == 1 || coordinates == 2 || coordinates == 3 && size == 1
  gain: "coordinates == 1 ? given - 1.0 : 1.0"
  lead: "pinned ? 0.0 : 0.5"
  divisor: "coordinates == 1 ? max(size - 1.0, 1.0) : ratio"
  shift: "pinned || coordinates == 4 ? 0.0 : coordinates == 5 ? (given - size / ratio - 1) / 2 : -0.5"
  narrowing: "antialias ? min(ratio, 1.0) : 1.0"
  reach: mode / narrowing
require:
  - {check: axis >= -src.rank && axis < src.rank, message: src has no such axis}
  - {check: "min(given, size) >= 1 && max(given, size) <= 1 << 24", message: 'the axis must have from 1 to 2^24 elements, before and after'}
  - {check: mode >= 0 && mode <= 2, message: 'mode must be 0, 1 or 2'}
  - {check: rounding >= 0 && rounding <= 3, message: rounding must be from 0 to 3}
  - {check: coordinates >= 0 && coordinates <= 5, message: coordinates must be from 0 to 5}
  - check: scale >= 0 && ratio * given >= 0.5 && abs(ratio * given - size) <= 1
    message: the scale must give the size, to within 1
grid: {i: row_slices * row_width, y: dst.height, z: dst.depth, b: dst.batch}
template: kernels/sample/resample.cl
