kiln: 1
op: sharpen
doc: Moves each pixel away from its four neighbours.
args:
  src: {type: texture2d, of: float}
  amount: {type: float, default: 0.5}
  dst: {type: texture2d, access: write, like: src}
grid: {x: dst.width, y: dst.height}
body: |
  const int right = args.src.Width() - 1, top = args.src.Height() - 1;
  const float4 centre = args.src.Read(x, y);
  const float4 around = args.src.Read(max(x - 1, 0), y) + args.src.Read(min(x + 1, right), y) +
                        args.src.Read(x, max(y - 1, 0)) + args.src.Read(x, min(y + 1, top));
  args.dst.Write(centre + args.amount * (4.0f * centre - around), x, y);
