kiln: 1
op: tint
args:
  src: {type: buffer, of: float4}
  gains: {type: float4}
  lift: {type: float, default: 0}
  steps: {type: uchar, default: 1}
  dst: {type: buffer, of: float4, access: write, length: src.length}
grid: {i: src.length}
body: args.dst.Write(args.src.Read(i) * args.gains + args.lift * args.steps, i);
---
kiln: 1
op: corner
args:
  src: {type: texture2d}
  dst: {type: buffer, of: float4, access: write, length: 1}
grid: {i: 1}
body: args.dst.Write(args.src.Read(args.src.Width() - 1, args.src.Height() - 1), i);
