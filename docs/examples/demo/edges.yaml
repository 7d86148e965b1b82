kiln: 1
op: sobel
doc: The squared Sobel gradient, summed over up to four channels.
args:
  src: {type: tensor}
  dst: {type: tensor, access: write, like: src, channels: 1}
require:
  - src.channels <= 4
grid: {x: dst.width, y: dst.height, b: dst.batch}
body: |
  FLT4 gx = (FLT4)(0), gy = (FLT4)(0), pixel;
  % for dy = -1, 1 do
  %   for dx = -1, 1 do
  pixel = args.src.Read(clamp(x + ${dx}, 0, args.src.Width() - 1),
                        clamp(y + ${dy}, 0, args.src.Height() - 1), 0, b);
  gx += pixel * (FLT)(${dx * (2 - dy * dy)});
  gy += pixel * (FLT)(${dy * (2 - dx * dx)});
  %   end
  % end
  args.dst.Write((FLT4)(dot(gx, gx) + dot(gy, gy)), x, y, 0, b);
---
kiln: 1
pipeline: edges
doc: A picture's edges, from 0 to 1. Four steps, one dispatch.
inputs:
  image: {type: tensor}
  gain: {type: float, default: 0.6}
steps:
  - op: sobel
    with: {src: image, dst: squared}
  - op: std/sqrt
    with: {src: squared, dst: gradient}
  - op: std/mul
    with: {a: gradient, b: gain, dst: scaled}
  - op: std/tanh
    with: {src: scaled, dst: edges}
outputs: [edges]
