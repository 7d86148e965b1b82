# The products of a language model in the usual formats, for spills.py.
kiln: 1
pipeline: blocks
precision: f32
dims: {count: {max: 512}}
inputs:
  tokens: {type: tensor, of: int, shape: [count]}
  gain: {type: tensor, shape: [2048], const: true}
  q4_0: {type: tensor, of: uchar, shape: [2048, 1152], const: true}
  q4_k: {type: tensor, of: uchar, shape: [2048, 1152], const: true}
  q5_k: {type: tensor, of: uchar, shape: [2048, 1408], const: true}
  q6_k: {type: tensor, of: uchar, shape: [2048, 1680], const: true}
  q8_0: {type: tensor, of: uchar, shape: [2048, 2176], const: true}
  f16: {type: tensor, of: uchar, shape: [2048, 4096], const: true}
steps:
  - {op: std/block_gather, params: {format: q6_k}, with: {weights: q6_k, indices: tokens, dst: a}}
  - {op: std/block_swiglu, with: {src: a, gain: gain, weights: q4_0, weights2: q4_0, dst: plain}}
  - {op: std/block_swiglu, with: {src: plain, gain: gain, weights: q4_0, weights2: q4_0, bias: gain, bias2: gain, dst: b}}
  - {op: std/block_swiglu, params: {format: q5_k, format2: q5_k}, with: {src: b, gain: gain, weights: q5_k, weights2: q5_k, dst: c}}
  - {op: std/block_matmul, params: {format: f16}, with: {src: c, weights: f16, dst: d}}
  - {op: std/add, with: {a: d, b: a, dst: e}}
  - op: std/block_matmul
    params: {format: q4_k, format2: q8_0, format3: q6_k}
    with: {src: e, gain: gain, weights: q4_k, weights2: q8_0, weights3: q6_k, dst: f}
outputs: [f]
