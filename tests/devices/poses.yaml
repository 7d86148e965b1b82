kiln: 1
op: choose
args:
  dst: {type: buffer, of: int, access: write}
grid: {i: dst.length}
body: |
  if (i < args.dst.Length()) args.dst.Write(i, i);
variants:
  - {name: hopper, classes: [nvidia], needs: [ptx, sm90]}
  - {name: new_adreno, families: [adreno7xx, adreno8xx]}
  - {name: valhall_up, classes: [mali], when: device.generation >= 31}
  - {name: dot8, classes: [mali], needs: [arm_dot8]}
  - {name: subgroups, classes: [intel, nvidia], needs: [subgroups]}
  - {name: halves, classes: [powervr, apple], needs: [fp16]}
  - {name: group_512, classes: [adreno, amd, cpu], guard: false, workgroup: [512]}
  - {name: group_128, classes: [adreno, amd, mali], guard: false, workgroup: [128]}
---
kiln: 1
op: bind
doc: Its arguments come in the reverse of the order that they are bound in.
args:
  gain: half
  bias: float
  shift: int
  extra: {type: custom, declare: "__global const float *"}
  volume: {type: image3d}
  layers: {type: image2d_array}
  picture: {type: texture2d}
  pixels: {type: image_buffer}
  dst: {type: buffer, of: half4, access: write}
grid: {i: dst.length}
body: |
  const FLT4 sum = args.volume.Read(i, 0, 0) + args.layers.Read(i, 0, 0) + args.picture.Read(i, 0) + args.pixels.Read(i + args.shift);
  args.dst.Write(sum * (FLT)args.gain + (FLT)(args.bias + args.extra[0]), i);
---
kiln: 1
op: shift
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  args.dst.Write(args.src.ReadOrZero(x - 1, y, s, b), x, y, s, b);
---
kiln: 1
pipeline: chain
inputs:
  src: {type: tensor}
steps:
  - {op: shift, with: {src: src, dst: a}}
  - {op: shift, with: {src: a, dst: b}}
  - {op: shift, with: {src: b, dst: c}}
  - {op: shift, with: {src: c, dst: d}}
  - {op: shift, with: {src: d, dst: dst}}
outputs: [dst]
---
kiln: 1
pipeline: network
doc: Standard ops whose variants differ most between devices.
inputs:
  src: {type: tensor}
  filters: {type: tensor, const: true}
  matrix: {type: tensor}
steps:
  - {op: std/conv2d, with: {src: src, weights: filters, dst: features}}
  - {op: std/relu, with: {src: features, dst: active}}
  - {op: std/max_pool, with: {src: active, kernel: [2, 2], dst: pooled}}
  - {op: std/matmul, with: {a: pooled, b: matrix, dst: scores}}
  - {op: std/softmax, with: {src: scores, dst: dst}}
outputs: [dst]
