# Variants for the nvidia class. The ops in matmul.yaml and conv.yaml take these lists in by name.
kiln: 1
op: nvidia_matmul
abstract: true
variants: []
---
kiln: 1
op: nvidia_matmul_int8
abstract: true
variants: []
---
kiln: 1
op: nvidia_fully_connected
abstract: true
variants: []
---
kiln: 1
op: nvidia_conv2d
abstract: true
variants: []
---
kiln: 1
op: nvidia_depthwise_conv2d
abstract: true
variants: []
