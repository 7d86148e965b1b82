# Needs the folder `include`.
kiln: 1
op: cycle
args:
  src: {type: tensor}
  ring: {type: ring, of: float}
  dst: {type: tensor, access: write, like: src}
grid: {x: dst.width, y: dst.height, s: dst.slices, b: dst.batch}
body: |
  int place = x + y;
  const float turn = args.ring.At(place++);
  args.dst.Write<float>(args.src.Read<float>(x, y, s, b) + turn + (place - x - y) * args.src.Area(), x, y, s, b);
