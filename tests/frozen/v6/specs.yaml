kiln: 1
pipeline: lookup
weights: model.gguf
inputs:
  token: {type: tensor, of: int, shape: [1]}
steps:
  - op: std/block_gather
    params: {format: q8_0}
    with: {weights: token_embd.weight, indices: token, dst: row}
  - op: std/mul
    with: {a: row, b: output_norm.weight, dst: scaled}
outputs: [scaled]
