% -- A work-group makes one part of a line a sorted run, with a bitonic network in local memory. The network is
% -- only as large as the elements that take part need.
% if not class.gpu and backend == "opencl" then unsupported("a CPU is faster with a heap") end
% local held = include("kernels/sort/entry.cl")
% include("kernels/sort/source.cl")
__local entry sorted[${part}];
__local int taken;
const int member = item % ${group}, task = item / ${group};
const int first = task % args.parts * ${part}, start = source_start(KILN_ARGS, task / args.parts);
if (member == 0) taken = 0;
barrier(CLK_LOCAL_MEM_FENCE);
for (int i = member; i < min(${part}, args.n - first); i += ${group}) {
  entry next;
  if (read_entry(KILN_ARGS, start, first + i, &next)) sorted[atomic_inc(&taken)] = next;
}
barrier(CLK_LOCAL_MEM_FENCE);

/* Every exchange puts the earlier entry lower, so places past the count can be left out. */
const int count = taken;
for (int block = 1; block < count; block *= 2) {
  for (int gap = block; gap > 0; gap /= 2) {
    for (int pair = member; 2 * pair - (pair & (gap - 1)) < count; pair += ${group}) {
      const int low = 2 * pair - (pair & (gap - 1)), high = low ^ (gap == block ? 2 * gap - 1 : gap);
      if (high >= count) continue;
      const entry a = sorted[low], b = sorted[high];
      if (precedes(b, a)) {
        sorted[low] = b;
        sorted[high] = a;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
const int size = min(count, args.run);
for (int i = member; i < size; i += ${group}) ${held.write("sorted[i]", "task * args.run + i")};
if (member == 0) args.lengths.Write(size, task);
