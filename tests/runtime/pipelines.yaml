kiln: 1
pipeline: smooth
doc: Four sums along rows, times the gain.
inputs:
  image: {type: tensor}
  gain: {type: float, default: 1.0}
steps:
  - {op: row_sum, with: {src: image, dst: one}}
  - {op: row_sum, with: {src: one, dst: two}}
  - {op: row_sum, with: {src: two, dst: three}}
  - {op: row_sum, with: {src: three, dst: four}}
  - {op: amplify, with: {src: four, gain: gain, dst: result}}
outputs: [result]
---
kiln: 1
pipeline: offset_sum
doc: The addition is fused unless `extra` makes the result larger.
inputs:
  image: {type: tensor}
  extra: {type: tensor}
steps:
  - {op: row_sum, with: {src: image, dst: sums}}
  - {op: plus, with: {src: sums, other: extra, dst: result}}
outputs: [result]
---
kiln: 1
pipeline: two_offsets
doc: Fused it binds four buffers, and no step alone more than three.
inputs:
  image: {type: tensor}
  first: {type: tensor}
  second: {type: tensor}
steps:
  - {op: row_sum, with: {src: image, dst: sums}}
  - {op: plus, with: {src: sums, other: first, dst: once}}
  - {op: plus, with: {src: once, other: second, dst: result}}
outputs: [result]
---
kiln: 1
pipeline: flat_sum
inputs:
  image: {type: tensor}
steps:
  - {op: flatten, with: {src: image, dst: rows}}
  - {op: row_sum, with: {src: rows, dst: result}}
outputs: [result]
---
kiln: 1
pipeline: network
doc: The sum along rows of image * (1, 2, 3, 4) + (0.5, 1.5, 2.5, 3.5).
weights: taps.safetensors
inputs:
  image: {type: tensor, of: float}
steps:
  - {op: weigh, with: {src: image, weights: taps, bias: offsets, dst: weighed}}
  - {op: row_sum, with: {src: weighed, dst: result}}
outputs: [result]
---
kiln: 1
pipeline: both_sums
doc: The second step reads an output.
inputs:
  image: {type: tensor}
steps:
  - {op: row_sum, with: {src: image, dst: once}}
  - {op: row_sum, with: {src: once, dst: twice}}
outputs: [once, twice]
