% -- A work-item makes one part of a line a sorted run. It keeps the best so far in a heap, whose root most
% -- elements need only be compared with.
% local held = include("kernels/sort/entry.cl")
% include("kernels/sort/source.cl")
% include("kernels/sort/heap.cl", { held = held, last_at_root = true })
const int line = item / args.parts, first = item % args.parts * ${part};
const int length = min(${part}, args.n - first), size = min(args.run, length);
const int start = source_start(KILN_ARGS, line), root = item * args.run;
entry next;
for (int i = 0; i < size; i++) {
  read_entry(KILN_ARGS, start, first + i, &next);
  ${held.write("next", "root + i")};
}
heap_make(KILN_ARGS, root, size);
entry worst = ${held.read("root")};
for (int i = size; i < length; i++) {
  read_entry(KILN_ARGS, start, first + i, &next);
  if (!precedes(next, worst)) continue;
  heap_sink(KILN_ARGS, root, size, 0, next);
  worst = ${held.read("root")};
}
for (int left = size; left > 1; left--) {
  worst = heap_pop(KILN_ARGS, root, left);
  ${held.write("worst", "root + left - 1")};
}
args.lengths.Write(size, item);
