kiln: 1
op: of_1
args:
  src: {type: buffer, of: float}
  gain: {type: float}
  dst: {type: buffer, of: float, access: write, length: src.length}
grid: {i: dst.length}
body: |
  args.dst.Write(args.src.Read(i) + args.gain, i);
