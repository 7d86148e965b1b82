% -- A work-item selects for one class. It draws candidates from a heap, so it sorts no more than it looks at.
% local held = include("kernels/sort/entry.cl")
% include("kernels/sort/source.cl")
% include("kernels/sort/heap.cl", { held = held, last_at_root = false })
% include("kernels/suppress/box.cl")
const int start = source_start(KILN_ARGS, line), root = line * args.n, first = line * args.most;
int size = 0, kept = 0;
for (int position = 0; position < args.n; position++) {
  entry next;
  if (read_entry(KILN_ARGS, start, position, &next)) ${held.write("next", "root + size++")};
}
heap_make(KILN_ARGS, root, size);
for (; size > 0 && kept < args.most; size--) {
  const int position = heap_pop(KILN_ARGS, root, size).x;
  const float4 box = read_box(KILN_ARGS, line, position);
  int i = 0;
  while (i < kept && !overlaps(box, args.kept_boxes.Read(first + i), args.iou_threshold)) i++;
  if (i < kept) continue;
  args.kept_boxes.Write(box, first + kept);
  args.kept_positions.Write(position, first + kept);
  kept++;
}
args.counts.Write(kept, line);
