kiln: 1
op: linger
doc: dst = src + rounds, slowly. It reads src last, so a write that overtakes it shows.
args:
  rounds: {type: int}
  src: {type: buffer, of: int}
  dst: {type: buffer, of: int, access: write, length: src.length}
grid: {i: dst.length}
body: |
  float spin = (float)i;
  for (int round = 0; round < args.rounds; round++) spin = sqrt(spin + 2.0f);
  args.dst.Write(args.src.Read(spin < 0.0f ? 0 : i) + args.rounds, i);
---
kiln: 1
op: sample
doc: At each position, what is read whole and what is read between pixels.
args:
  src: {type: texture2d, of: float}
  layers: {type: image2d_array, of: float}
  positions: {type: buffer, of: float2}
  dst: {type: buffer, of: float4, access: write, length: 4 * positions.length}
grid: {i: positions.length}
body: |
  const float2 at = args.positions.Read(i);
  const int2 pixel = convert_int2(floor(at));
  args.dst.Write(args.src.ReadOrZero(pixel.x, pixel.y), 4 * i);
  args.dst.Write(args.src.ReadBilinear(at.x, at.y), 4 * i + 1);
  args.dst.Write(args.layers.ReadOrZero(pixel.x, pixel.y, i % 3), 4 * i + 2);
  args.dst.Write(args.layers.ReadBilinear(at.x, at.y, i % 2), 4 * i + 3);
---
kiln: 1
pipeline: fade
doc: From image to image, by way of dense values.
inputs:
  picture: {type: tensor, storage: single_image2d}
  mask: {type: tensor}
steps:
  - {op: std/transpose, with: {src: picture, perm: [1, 0, 2], dst: turned}}
  - {op: std/mul, with: {a: turned, b: mask, dst: faded}}
outputs:
  shown: {value: faded, storage: single_image2d}
