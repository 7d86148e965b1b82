% -- A work-group selects for one class, from its sorted entries, 128 at a time. Each member tests a candidate against
% -- the boxes that are kept, then notes which earlier candidates overlap it. Those bits settle the whole batch.
% local held = include("kernels/sort/entry.cl")
% include("kernels/suppress/box.cl")
% prelude(function()
KILN_INLINE uint4 bit_of(int member) {
  return as_uint4((int4)(member >> 5) == (int4)(0, 1, 2, 3)) & (1u << (member & 31));
}
% end)
__local float4 batch[128];
__local uint4 rivals[128];
__local int eligible[128];
const int member = item % 128, line = item / 128;
const int sorted = (args.result + line) * args.parts, first = line * args.most;
const int candidates = args.lengths.Read(sorted);
int kept = 0;
for (int done = 0; done < candidates && kept < args.most; done += 128) {
  const int size = min(128, candidates - done);
  const int position = ${held.read("sorted * args.run + done + min(member, size - 1)")}.x;
  const float4 box = read_box(KILN_ARGS, line, position);
  int covered = 0;
  for (int i = 0; i < kept; i++) covered |= overlaps(box, args.kept_boxes.Read(first + i), args.iou_threshold);
  batch[member] = box;
  eligible[member] = !covered;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint4 earlier = 0;
  for (int i = 0; i < (covered || member >= size ? 0 : member); i++)
    if (overlaps(box, batch[i], args.iou_threshold)) earlier |= bit_of(i);
  rivals[member] = earlier;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint4 chosen = 0;
  int place = args.most;
  for (int i = 0; i < size; i++) {
    const uint4 beaten = rivals[i] & chosen;
    if (!eligible[i] || (beaten.x | beaten.y | beaten.z | beaten.w) != 0) continue;
    chosen |= bit_of(i);
    if (i == member) place = kept;
    kept++;
  }
  if (place < args.most) {
    args.kept_boxes.Write(box, first + place);
    args.kept_positions.Write(position, first + place);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
if (member == 0) args.counts.Write(min(kept, args.most), line);
