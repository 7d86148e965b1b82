kiln: 1
op: balance
doc: From a sensor's counts to floats, where white is 1 in each channel.
args:
  src: {type: tensor, of: ushort}
  black: {type: float}
  gains: {type: float3}
  dst: {type: tensor, access: write, of: float}
elementwise: |
  out_value = (convert_float4(in_out_value) - args.black) * (float4)(args.gains, 0.0f);
---
kiln: 1
pipeline: develop
doc: From a raw frame to NV12 for an encoder, and to a preview of half the size.
inputs:
  raw: {type: tensor, of: ushort, rank: 3}
  black: {type: float}
  gains: {type: float3}
  matrix: {type: floats, length: 9, doc: From the sensor's colours to those of sRGB.}
steps:
  # These five are one dispatch.
  - {op: std/demosaic, with: {src: raw, pattern: 0, dst: counts}}
  - {op: balance, with: {src: counts, black: black, gains: gains, dst: balanced}}
  - {op: std/color_matrix, with: {src: balanced, matrix: matrix, dst: linear}}
  - {op: std/linear_to_srgb, with: {src: linear, dst: encoded}}
  - {op: std/quantize, with: {src: encoded, scale: 1.0 / 255, zero_point: 0, dst: {name: rgb, of: uchar}}}

  - {op: std/rgb_to_nv12, with: {src: rgb, standard: 709, average: true, luma: luma, chroma: chroma}}
  - {op: std/resize_area, with: {src: rgb, height: raw.height / 2, width: raw.width / 2, dst: preview}}
outputs: [luma, chroma, preview]
---
kiln: 1
pipeline: recognise
doc: From NV12 to the scores of the imported network.
inputs:
  luma: {type: tensor, of: uchar, rank: 3}
  chroma: {type: tensor, of: uchar, rank: 3}
  mean: {type: tensor, shape: [3], data: [123.7, 116.3, 103.5]}
  deviation: {type: tensor, shape: [3], data: [58.4, 57.1, 57.4]}
steps:
  - {op: std/nv12_to_rgb, with: {luma: luma, chroma: chroma, standard: 709, dst: rgb}}
  - {op: std/resize_area, with: {src: rgb, height: 64, width: 64, dst: small}}
  - {op: std/cast, with: {src: small, dst: {name: real, of: FLT}}}
  - {op: std/sub, with: {a: real, b: mean, dst: centred}}
  - {op: std/div, with: {a: centred, b: deviation, dst: normalised}}
  # The network takes [N, C, H, W].
  - {op: std/reshape, with: {src: normalised, shape: [1, 64, 64, 3], dst: batch}}
  - {op: std/transpose, with: {src: batch, perm: [0, 3, 1, 2], dst: planes}}
  - {op: network, with: {picture: planes, scores: scores}}
outputs: [scores]
