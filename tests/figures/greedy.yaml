kiln: 1
op: greedy
doc: Keeps more sums than any GPU has registers, so it spills.
args:
  data: {type: buffer, of: float, access: read_write}
  count: int
grid: {i: data.length}
body: |
  % for j = 0, 17 do
  float16 sum${j} = ${j};
  % end
  for (int k = 0; k < args.count; ++k) {
  % for j = 0, 17 do
    sum${j} += sum${(j + 1) % 18}.s123456789abcdef0 * args.data.Read(i + k);
  % end
  }
  args.data.Store<float16>(sum0, 16 * i);
