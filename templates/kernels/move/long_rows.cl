% -- As move.cl, for an op that takes whole rows of src. A work-item finds its row once, and moves `slices` of its slices.
% local T = args.dst.linked and args.dst.compute.float and types.float or args.dst.compute
% include("kernels/move/row.cl", { out = args.dst })
move_place from;
const bool found = find_source(KILN_ARGS, (move_place){b, z, y, x, 0}, &from) != 0;
${T}4 values[${slices}];
#pragma unroll
for (int j = 0; j < ${slices}; j++) {
  values[j] = 0;
  if (found) values[j] = args.src.Read<${T}>(from.x, from.y, from.z, min(s + j * args.row_slices, args.dst.Slices() - 1), from.b);
}
#pragma unroll
for (int j = 0; j < ${slices}; j++)
  if (s + j * args.row_slices < args.dst.Slices()) args.dst.Write<${T}>(values[j], x, y, z, s + j * args.row_slices, b);
