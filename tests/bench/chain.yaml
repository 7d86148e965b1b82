kiln: 1
pipeline: chain
doc: Four elementwise ops, which fuse into one dispatch.
inputs:
  src: {type: tensor}
steps:
  - {op: std/leaky_relu, with: {src: src, alpha: 0.25, dst: active}}
  - {op: std/square, with: {src: active, dst: squared}}
  - {op: std/neg, with: {src: squared, dst: negative}}
  - {op: std/hard_swish, with: {src: negative, dst: dst}}
outputs: [dst]
