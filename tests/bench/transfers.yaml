kiln: 1
op: from
doc: Counts up from `first`.
args:
  first: {type: buffer, of: int, length: 1}
  dst: {type: buffer, of: int, access: write}
grid: {i: dst.length}
body: args.dst.Write(args.first.Read(0) + i, i);
