# Fourier transforms. The last axis holds a real number, or a real and an imaginary part.
kiln: 1
op: fourier
abstract: true
axes: bdhwc
storages: [dense]
params: {lanes: 1, team: 1, space: global}
let:
  # A length with a prime factor above 7 goes by Bluestein's algorithm, through transforms of a power of two.
  chirped: >-
    n != (n & -n) * product(p, 15, n % pow(3, p + 1) ? 1 : 3) *
    product(p, 10, n % pow(5, p + 1) ? 1 : 5) * product(p, 8, n % pow(7, p + 1) ? 1 : 7)
  m: "chirped ? next_pow2(2 * n - 1) : n"
  complex_source: src.channels == 2
  bins: dst.shape[along]
  lines: dst.count / max(bins * dst.channels, 1)
  workers: min(lines, ceil_div(1 << 20, m))
require:
  - check: src.rank >= 2 && (src.channels == 1 || src.channels == 2)
    message: src needs an axis to transform, and a last axis of size 1 or 2
scratch:
  work: {type: buffer, of: float2, length: workers * 2 * m}
  <<: &tables
    twiddles: {type: buffer, of: float2, length: m}
    chirp: {type: buffer, of: float2, length: "chirped ? n : 0"}
    filter: {type: buffer, of: float2, length: "chirped ? 2 * m : 0"}
steps: &alone
  - &fill {name: tables, template: kernels/fourier/tables.cl, grid: {i: m}}
  - {name: filter, template: kernels/fourier/filter.cl, grid: {member: chirped}}
  - {name: transform, template: kernels/fourier/lines.cl, grid: {item: workers}, workgroup: ["m > 16 ? 1 : 64"]}
variants:
  - name: lanes
    classes: [cpu]
    when: lines >= 4
    params: {lanes: 8}
    let: {workers: "min(ceil_div(lines, lanes), 4 * device.compute_units, ceil_div(1 << 20, m))"}
    scratch: {work: {type: buffer, of: float16, length: workers * 2 * m}, <<: *tables}
    steps: *alone
  - name: local
    when: [m > 16, 16 * m < device.local_memory]
    params: {team: 128, space: local}
    let: {workers: "min(lines, 1 << 20)"}
    scratch: {work: {type: buffer, of: float2, space: local, access: read_write, length: 2 * m}, <<: *tables}
    steps: &in_teams
      - *fill
      - {name: filter, template: kernels/fourier/filter.cl, grid: {member: chirped * team}, guard: false, workgroup: [team]}
      - {name: transform, template: kernels/fourier/lines.cl, grid: {item: workers * team}, guard: false, workgroup: [team]}
  - name: global
    when: m > 16
    params: {team: 256}
    let: {workers: "min(lines, ceil_div(1 << 21, m))"}
    scratch: {work: {type: buffer, of: float2, length: workers * 2 * m}, <<: *tables}
    steps: *in_teams
---
kiln: 1
op: dft
extends: fourier
doc: >-
  The discrete Fourier transform along an axis, as `numpy.fft` has it. It computes in float, and takes time in
  proportion to n log n at any length.
params: {line_stride: "src.strides[@]"}
args:
  src: {type: tensor, doc: '[..., 1] for real numbers, or [..., 2] for complex ones.'}
  axis: {type: int, default: -2, doc: Any but the last. Negative counts from the last.}
  length: {type: int, default: 0, doc: 'The signal is cut to this, or padded with zeros. Zero: as src implies.'}
  inverse: {type: bool, default: false, doc: It divides by the length.}
  onesided:
    type: bool
    default: false
    doc: The spectrum has only its first `length / 2 + 1` bins, and the signal is real. So an inverse gives [..., 1].
  dst:
    type: tensor
    access: write
    like: src
    shape: "i == src.rank - 1 ? 2 - real_result : i - src.rank != along ? src.shape[i] : onesided && !inverse ? n / 2 + 1 : n"
let:
  along: "axis < 0 ? axis : axis - src.rank"
  given: src.shape[axis]
  backward: inverse
  real_result: inverse && onesided
  n: "length ? length : real_result ? 2 * (given - 1) : given"
require:
  - {check: along >= -src.rank && along < -1, message: 'axis must be an axis of src, and not the last'}
  - {check: n >= 1 && n <= 1 << 24, message: the length must be from 1 to 2^24}
---
kiln: 1
op: stft
extends: fourier
doc: The transform of `dft` for each whole frame of a signal, after a window. The signal is not padded.
params: {windowed: true, line_stride: "@ == -3 ? hop * src.strides[-2] : src.strides[@ + 1]"}
args:
  src: {type: tensor, rank: 3, doc: '[N, samples, 1], or [N, samples, 2] for complex numbers.'}
  window: {type: tensor, optional: true, doc: '[length]'}
  length: {type: int, doc: Of a frame.}
  hop: {type: int, doc: From the start of one frame to the next.}
  onesided: {type: bool, default: true, doc: Give only the first `length / 2 + 1` bins.}
  dst:
    type: tensor
    access: write
    of: src
    shape: ["src.shape[0]", "(src.shape[1] - length) / hop + 1", "onesided ? length / 2 + 1 : length", 2]
    doc: '[N, frames, bins, 2]'
let: {along: -2, given: length, backward: 0, real_result: 0, n: length}
require:
  - check: length >= 1 && length <= min(src.shape[1], 1 << 24)
    message: length must be from 1 to that of the signal, and at most 2^24
  - hop >= 1
  - {check: "!window.present || window.rank == 1 && window.count == length", message: window must have the length of a frame}
