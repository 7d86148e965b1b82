kiln: 1
op: ramp
doc: Adds `step` times its index to each value.
args:
  step: {type: int}
  values: {type: buffer, of: int, access: read_write}
grid: {i: values.length}
body: |
  args.values.Write(args.values.Read(i) + args.step * i, i);
