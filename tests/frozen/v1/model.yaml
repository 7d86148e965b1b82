# Written by `kiln import`.
kiln: 1
pipeline: model
weights: model.safetensors
inputs:
  x: {type: tensor, shape: [1, 2]}
steps:
  - name: t
    op: std/fully_connected # Gives [1, 2].
    with: {src: x, bias: b, weights: w, dst: t}
  - name: y
    op: std/relu # Gives [1, 2].
    with: {src: t, dst: y}
outputs:
  y: y # [1, 2]
