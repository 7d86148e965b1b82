# Filters of pictures, with OpenCV's results and defaults. docs/filters.md describes them.
kiln: 1
op: windowed
abstract: true
params: {largest: 127, longest: 4096, fold: sum, down: kernels/filter/strip_fold.cl}
args:
  src: {type: tensor, of: [FLT, uchar, ushort], doc: '[H, W, C] or [N, H, W, C]'}
let:
  row_length: src.width * src.channels
  packed: ${require("kernels.filter.rows").packed("src", "dst")}
  segments: ceil_div(src.width, longest / max(src.channels, 1))
require:
  - {check: src.rank >= 3, message: 'src needs a height, a width and channels'}
  - {check: "max(src.height, src.width) <= 1 << 24", message: a side of src may have at most 2^24 pixels}
  - {check: border >= 0 && border <= 4, message: border must be from 0 to 4}
  - {check: "min(window_x, window_y) >= 1 && max(window_x, window_y) <= largest", message: the window must have from 1 to 127 pixels on a side}
---
kiln: 1
op: strip_windows
abstract: true
variants:
  - &ptx
    name: ptx_3x3_1
    classes: [nvidia]
    storages: [dense]
    needs: [ptx, sm90]
    params: {taps: 3, channels: 1}
    let:
      run: 16 / max(src.element_size, dst.element_size)
      runs: row_length / run
      # Sums of 25 are bound by arithmetic. Longer strips repeat less of it, if they still fill the device.
      filling: ceil_div(runs * dst.height * dst.batch, 384 * device.compute_units)
      band: '${taps == 5 and "max(8, min(filling, 32))" or 8}'
    <<: &in_strips
      when:
        - taps <= widest_strip && window_x == taps && window_y == taps && src.channels == channels && packed
        - border != 3 && min(src.width, src.height) >= 3 && row_length % run == 0 && dst.count < 1 << 30
        - ${require("kernels.filter.rows").aligned("src", "run")}
        - ${require("kernels.filter.rows").aligned("dst", "run")}
      grid: {item: "runs * ceil_div(dst.height, band)", b: dst.batch}
      workgroup: [128]
      template: kernels/filter/strip.cl
  - {<<: *ptx, name: ptx_3x3_3, params: {taps: 3, channels: 3}}
  - {<<: *ptx, name: ptx_3x3_4, params: {taps: 3, channels: 4}}
  - {<<: *ptx, name: ptx_5x5_1, params: {taps: 5, channels: 1}}
  - {<<: *ptx, name: ptx_5x5_3, params: {taps: 5, channels: 3}}
  - {<<: *ptx, name: ptx_5x5_4, params: {taps: 5, channels: 4}}
  - &strip
    name: strip_3x3_1
    classes: [gpu]
    storages: [dense]
    params: {taps: 3, channels: 1}
    let:
      run: '${class.local_memory and "min(8, 16 / max(src.element_size, dst.element_size))" or 4}'
      runs: row_length / run
      band: 8
    <<: *in_strips
  - {<<: *strip, name: strip_3x3_2, params: {taps: 3, channels: 2}}
  - {<<: *strip, name: strip_3x3_3, params: {taps: 3, channels: 3}}
  - {<<: *strip, name: strip_3x3_4, params: {taps: 3, channels: 4}}
  - {<<: *strip, name: strip_5x5_1, params: {taps: 5, channels: 1}}
  - {<<: *strip, name: strip_5x5_2, params: {taps: 5, channels: 2}}
  - {<<: *strip, name: strip_5x5_3, params: {taps: 5, channels: 3}}
  - {<<: *strip, name: strip_5x5_4, params: {taps: 5, channels: 4}}
---
kiln: 1
op: separable_windows
abstract: true
variants:
  - name: cpu
    classes: [cpu]
    storages: [dense]
    when: [separable, packed, src.channels <= 4, row_length >= 64]
    params: {band: 8}
    let: {span: "ceil_div(src.width, max(segments, 1))"}
    grid: {segment: segments, top: {size: dst.height, step: band}, b: dst.batch}
    workgroup: [1]
    template: kernels/filter/cpu_lines.cl
  - strip_windows
  - &tiles
    name: tiles_1
    classes: [gpu]
    when: [separable, src.channels == 1]
    params: {team: 64, line_length: 192}
    let: {span: line_length + 1 - window_x}
    grid: {lane: "ceil_div(dst.width, span) * team", level: "ceil_div(dst.height, 4)", s: dst.slices, b: dst.batch}
    guard: false
    workgroup: [team, 1, 1]
    template: kernels/filter/tiles.cl
  - {<<: *tiles, name: tiles_3, when: [separable, src.channels == 3]}
---
kiln: 1
op: plane_windows
abstract: true
variants:
  - &on_cpu
    name: cpu_1
    classes: [cpu]
    when: [in_planes, src.channels == channels, 4 * channels * plane + 256 <= device.local_memory]
    params: {channels: 1, <<: &cpu_tile {lanes: 16, stack: 2, tile_x: 128, tile_y: 32, team_x: 1, team_y: 1}}
    let: {tile_pitch: tile_x + window_x - 1, plane: tile_pitch * (tile_y + window_y - 1)}
    scratch: {tile: {type: buffer, of: float, space: local, access: read_write, length: channels * plane}}
    grid: {i: "ceil_div(dst.width, tile_x) * team_x", level: "ceil_div(dst.height, tile_y) * team_y", b: dst.batch}
    guard: false
    workgroup: [team_x, team_y, 1]
    template: kernels/filter/planes.cl
  - {<<: *on_cpu, name: cpu_3, params: {channels: 3, <<: *cpu_tile}}
  - {<<: *on_cpu, name: cpu_4, params: {channels: 4, <<: *cpu_tile}}
  - &on_gpu
    <<: *on_cpu
    name: planes_1
    classes: [all]
    params: {channels: 1, <<: &gpu_tile {lanes: 1, stack: 4, tile_x: 32, tile_y: 16, team_x: 32, team_y: 4}}
  - {<<: *on_gpu, name: planes_3, params: {channels: 3, <<: *gpu_tile}}
  - {<<: *on_gpu, name: planes_4, params: {channels: 4, <<: *gpu_tile}}
---
kiln: 1
op: weighted_window
extends: windowed
abstract: true
params: {team: 64, line_length: 192}
let: {separable: 1, widest_strip: 5, span: line_length + 1 - window_x}
variants: [separable_windows]
grid: {lane: "ceil_div(dst.width, span) * team", level: "ceil_div(dst.height, 4)", s: dst.slices, b: dst.batch}
guard: false
workgroup: [team, 1, 1]
template: kernels/filter/tiles.cl
---
kiln: 1
op: separable_filter
extends: weighted_window
doc: Correlates each row with one kernel and each column with another, as OpenCV's `sepFilter2D`.
args:
  kernel_x: {type: tensor, of: float, storage: dense, rank: 1, doc: 'Up to 127 weights. That at half the count is the centre.'}
  kernel_y: {type: tensor, of: float, storage: dense, rank: 1, doc: The same for the columns.}
  delta: {type: float, default: 0.0, doc: Is added to each result.}
  border: {type: int, default: 4, doc: '0 has zeros, 1 repeats the edge, 2 reflects, 3 wraps, and 4 reflects about the outer pixels.'}
  dst: {type: tensor, access: write, like: src}
let: {window_x: kernel_x.count, window_y: kernel_y.count}
require:
  - {check: kernel_x.contiguous && kernel_y.contiguous, message: the kernels must be contiguous}
prelude: |
  KILN_INLINE float weight(KILN_PARAMS, int k, bool down) {
    return down ? args.kernel_y.Load<float>(k) : args.kernel_x.Load<float>(k);
  }
---
kiln: 1
op: gaussian_blur
extends: weighted_window
doc: Blurs with a Gaussian, as OpenCV's `GaussianBlur`. Give a size, a sigma or both.
args:
  size: {type: int, default: 0, doc: 'The width of the window, which is odd. Zero: from sigma.'}
  sigma: {type: float, default: 0.0, doc: 'The standard deviation across. Zero: from the size.'}
  size_y: {type: int, default: 0, doc: 'The height of the window. Zero: size.'}
  sigma_y: {type: float, default: 0.0, doc: 'The standard deviation down. Zero: sigma.'}
  border: {type: int, default: 4, doc: As for separable_filter.}
  dst: {type: tensor, access: write, like: src}
let:
  delta: 0.0
  sigma_down: "sigma_y > 0 ? sigma_y : sigma"
  sigmas: ${args.src.element == types.uchar and 6 or 8}
  window_x: "size > 0 ? size : floor(min(sigma * sigmas, 1000.0) + 1.5) | 1"
  window_y: "size_y > 0 ? size_y : size > 0 ? size : floor(min(sigma_down * sigmas, 1000.0) + 1.5) | 1"
  # A weight is exp(falloff * distance^2) * middle. A falloff of zero stands for OpenCV's fixed kernels.
  falloff_x: "sigma > 0 ? -0.5 / pow(max(sigma, 0.01), 2) : window_x <= 9 ? 0.0 : -0.5 / pow(0.15 * window_x + 0.35, 2)"
  falloff_y: "sigma_down > 0 ? -0.5 / pow(max(sigma_down, 0.01), 2) : window_y <= 9 ? 0.0 : -0.5 / pow(0.15 * window_y + 0.35, 2)"
  middle_x: "1 / (2e-12 * sum(i, window_x / 2 + 1, floor(1e12 * exp(max(falloff_x * i * i, -100.0)))) - 1)"
  middle_y: "1 / (2e-12 * sum(i, window_y / 2 + 1, floor(1e12 * exp(max(falloff_y * i * i, -100.0)))) - 1)"
require:
  - {check: "min(size, size_y) >= 0 && sigma >= 0 && sigma_y >= 0", message: sizes and sigmas cannot be negative}
  - {check: size > 0 || sigma > 0, message: give a size or a sigma}
  - {check: window_x % 2 == 1 && window_y % 2 == 1, message: sizes must be odd}
prelude: |
  KILN_INLINE float weight(KILN_PARAMS, int k, bool down) {
    const int radius = (down ? args.window_y : args.window_x) / 2, away = abs(k - radius);
    const float falloff = down ? args.falloff_y : args.falloff_x;
    if (falloff != 0) return exp(falloff * (away * away)) * (down ? args.middle_y : args.middle_x);
    // In 256ths, by distance: the byte `away` of each number.
    const uint fixed = radius == 1 ? 0x4080 : radius == 2 ? 0x104060 : radius == 3 ? 0x081c3848 : 0x0d1e333c;
    return (radius == 0 ? 256 : away == 4 ? 4 : fixed >> 8 * away & 255) * 0x1p-8f;
  }
---
kiln: 1
op: box_filter
extends: weighted_window
doc: The mean or the sum of each window, as OpenCV's `blur` and `boxFilter`.
args:
  size: {type: int, doc: The width of the window.}
  size_y: {type: int, default: 0, doc: 'Its height. Zero: size.'}
  normalize: {type: bool, default: true, doc: Take the mean.}
  border: {type: int, default: 4, doc: As for separable_filter.}
  dst: {type: tensor, access: write, like: src}
let:
  delta: 0.0
  window_x: size
  window_y: "size_y ? size_y : size"
  share: "normalize ? 1.0 / (window_x * window_y) : 1.0"
prelude: |
  KILN_INLINE float weight(KILN_PARAMS, int k, bool down) { return down ? args.share : 1; }
---
kiln: 1
op: sobel
extends: weighted_window
doc: A smoothed derivative, as OpenCV's `Sobel` and `Scharr`.
args:
  dx: {type: int, doc: The order of the derivative across.}
  dy: {type: int, doc: The order down.}
  size: {type: int, default: 3, doc: "Odd, and at most 31. 1 takes three pixels and does not smooth. -1 is Scharr's kernel."}
  scale: {type: float, default: 1.0, doc: Multiplies each result.}
  delta: {type: float, default: 0.0, doc: Is then added.}
  border: {type: int, default: 4, doc: As for separable_filter.}
  dst: {type: tensor, access: write, of: [FLT, short], rank: src.rank, shape: "src.shape[i]"}
let:
  window_x: "size == -1 || size == 1 && dx > 0 ? 3 : size"
  window_y: "size == -1 || size == 1 && dy > 0 ? 3 : size"
require:
  - {check: size == -1 || size % 2 == 1 && size <= 31, message: 'size must be odd and at most 31, or -1'}
  - check: min(dx, dy) >= 0 && dx + dy > 0 && dx < window_x && dy < window_y
    message: dx and dy must be from 0 to below the window's size, and not both 0
  - {check: size != -1 || dx + dy == 1, message: "Scharr's kernel gives only a first derivative"}
prelude: |
  /* The coefficient of z^k in (z + 1)^(last - order) * (z - 1)^order. Each follows from the two before it. */
  KILN_INLINE float weight(KILN_PARAMS, int k, bool down) {
    const int last = (down ? args.window_y : args.window_x) - 1, order = down ? args.dy : args.dx;
    float before = 0, found = 2 * k < last && order & 1 ? -1 : 1;
    for (int n = 0; n < min(k, last - k); n++) {
      const float next = rint(((last - 2 * order) * found - (last - n + 1) * before) * (1.0f / (n + 1)));
      before = found, found = next;
    }
    if (args.size == -1 && order == 0) found = k == 1 ? 10 : 3;
    return down ? found * args.scale : found;
  }
---
kiln: 1
op: ranked_window
extends: windowed
abstract: true
params: {fold: min}
let:
  height: 1
  outside: "${args.src.element.float and 1 or 0} ? border_value : floor(min(max(border_value, 0.0), (1 << 8 * src.element_size) - 1.0) + 0.5)"
  # The first and the last segment must each have a vector of whole windows.
  long_rows: packed && src.channels <= 4 && (src.width - window_x + 1) * src.channels >= 16
grid: {x: dst.width, top: {size: dst.height, step: height}, s: dst.slices, b: dst.batch}
template: kernels/filter/direct.cl
---
kiln: 1
op: erode
extends: ranked_window
doc: The least value of each window, as OpenCV's `erode`.
params: {window: kernels/filter/shaped.cl, on_planes: kernels/filter/shaped_planes.cl}
args:
  size: {type: int, default: 3, doc: The width of the window.}
  size_y: {type: int, default: 0, doc: 'Its height. Zero: size.'}
  element:
    type: tensor
    of: uchar
    storage: dense
    rank: 2
    optional: true
    doc: '[height, width]: a window of any shape, in place of the sizes. Pixels count where it is not zero.'
  border: {type: int, default: 0, doc: 'As for separable_filter, but 0 has border_value.'}
  border_value: {type: float, default: 3.4e38, doc: 'By default, what is outside takes no part.'}
  dst: {type: tensor, access: write, like: src}
let:
  separable: "!element.present"
  widest_strip: "separable ? 5 : 0"
  in_planes: 'element.present && ${params.lanes == 1 and 1 or 0}'
  window_x: "separable ? size : element.shape[-1]"
  window_y: "separable ? (size_y ? size_y : size) : element.shape[-2]"
variants:
  - separable_windows
  - name: tiles
    classes: [gpu]
    when: separable
    params: {team: 64, line_length: 192}
    let: {span: line_length + 1 - window_x}
    grid: {lane: "ceil_div(dst.width, span) * team", level: "ceil_div(dst.height, 4)", s: dst.slices, b: dst.batch}
    guard: false
    workgroup: [team, 1, 1]
    template: kernels/filter/tiles.cl
  - name: cpu_shaped
    classes: [cpu]
    storages: [dense]
    when: long_rows
    let: {span: "ceil_div(src.width, max(segments, 1))"}
    grid: {segment: segments, top: {size: dst.height, step: height}, b: dst.batch}
    workgroup: [1]
    template: kernels/filter/cpu_direct.cl
  - plane_windows
---
kiln: 1
op: dilate
extends: erode
doc: The greatest value of each window, as OpenCV's `dilate`.
params: {fold: max}
args:
  border_value: {type: float, default: -3.4e38, doc: 'By default, what is outside takes no part.'}
---
kiln: 1
op: median_blur
extends: ranked_window
doc: The median of each square window, channel by channel, as OpenCV's `medianBlur`.
params: {window: kernels/filter/median_bits.cl, down: kernels/filter/strip_median.cl}
args:
  size: {type: int, doc: Odd.}
  border: {type: int, default: 1, doc: As for separable_filter.}
  dst: {type: tensor, access: write, like: src}
let: {window_x: size, window_y: size, border_value: 0.0, widest_strip: 3}
require:
  - {check: size % 2 == 1, message: size must be odd}
variants:
  - &on_cpu
    name: cpu_3x3
    classes: [cpu]
    storages: [dense]
    when: [long_rows, size == taps]
    params: &three {taps: 3, window: kernels/filter/median_network.cl}
    let: {height: '${params.taps and 4 or 1}', span: "ceil_div(src.width, max(segments, 1))"}
    grid: {segment: segments, top: {size: dst.height, step: height}, b: dst.batch}
    workgroup: [1]
    template: kernels/filter/cpu_direct.cl
  - {<<: *on_cpu, name: cpu_5x5, params: &five {taps: 5, window: kernels/filter/median_network.cl}}
  - {<<: *on_cpu, name: cpu, when: long_rows, params: {}}
  - strip_windows
  - {name: network_3x3, when: size == 3, params: *three, let: {height: 4}}
  - &on_gpu
    name: replicated_5x5
    when: size == 5 && border == 1
    params: *five
    let: {height: '${class.local_memory and 4 or 2}'}  # A phone has the registers for two rows.
  - {<<: *on_gpu, name: network_5x5, when: size == 5}
---
kiln: 1
op: bilateral_filter
extends: windowed
doc: >-
  Blurs within a disc and keeps edges, as OpenCV's `bilateralFilter`. Two colours differ by the sum of their channels'
  differences.
params: {on_planes: kernels/filter/bilateral_planes.cl}
args:
  size: {type: int, default: 0, doc: 'The diameter. Zero: from sigma_space.'}
  sigma_color: {type: float, doc: In the units of src.}
  sigma_space: {type: float, doc: In pixels.}
  border: {type: int, default: 4, doc: As for separable_filter.}
  dst: {type: tensor, access: write, like: src}
let:
  in_planes: 1
  # OpenCV rounds a half to even.
  reach: min(1.5 * sigma_space, 1000.0)
  radius: "max(size > 0 ? size / 2 : floor(reach + 0.5) - (reach - 2 * floor(reach / 2) == 0.5), 1)"
  window_x: 2 * radius + 1
  window_y: window_x
  # A weight is 2^(space_scale * distance^2 - (color_scale * difference)^2).
  space_scale: -0.7213475204444817 / pow(max(sigma_space, 0.01), 2)
  color_scale: 0.8493218002880191 / max(sigma_color, 1e-12)
require:
  - {check: src.channels <= 4, message: src may have at most four channels}
  - {check: sigma_color > 0 && sigma_space > 0, message: both sigmas must be positive}
variants: [plane_windows]
grid: {x: dst.width, y: dst.height, b: dst.batch}
template: kernels/filter/bilateral.cl
