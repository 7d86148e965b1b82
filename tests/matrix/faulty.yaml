# Kernels with a fault each, to show that the runs under Oclgrind would find one.
kiln: 1
op: faulty
abstract: true
args:
  src: {type: buffer}
  dst: {type: buffer, access: write, like: src}
grid: {i: dst.length}
---
kiln: 1
op: stray_read
extends: faulty
body: args.dst.Write(args.src.Read(i + 1), i);
---
kiln: 1
op: race
extends: faulty
body: args.dst.Write(args.src.Read(i), 0);
---
kiln: 1
op: uninitialised
extends: faulty
body: |
  FLT values[2];
  values[0] = args.src.Read(i);
  args.dst.Write(values[i & 1], i);
