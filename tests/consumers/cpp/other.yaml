kiln: 1
op: saxpy
args:
  y: {type: buffer, of: float, access: read_write}
grid: {i: y.length}
body: args.y.Write(-args.y.Read(i), i);
