% -- The second step. A team merges the pieces of a group's channels, and leaves three numbers for each
% -- of those: the mean, the factor and the bias.
% local F = include("kernels/reduce/state.cl", { width = "" })
% include("kernels/reduce/rows/team.cl", F)
__local team_memory shared;
const int id = place_in_group(), member = id % args.team, line = (item / ${group} * ${group} + id) / args.team;
const int picture = line / args.groups, first = line % args.groups * args.group_size;
const bool active = picture < args.pictures;

fold_state a = FOLD_EMPTY;
#pragma unroll 4
for (int entry = member; entry < (active ? args.parts * args.group_size : 0); entry += args.team) {
  const int part = entry / args.group_size;
  const int at = 2 * (picture * args.parts + part) * args.padded + first + entry - part * args.group_size;
  const float count = min(args.chunk, args.src.Width() - part % args.pieces * args.chunk);
  a = fold_merge(a, (fold_state){count, args.partials.Read(at), args.partials.Read(at + args.padded)});
}
a = merge_team(KILN_ARGS, a, id, &shared);

for (int c = first + member; active && c < first + args.group_size; c += args.team) {
  const float scale = args.scale.Present() ? args.scale.ReadPerChannel<float>(0, 0, 0, c, 0) : 1.0f;
  const float bias = args.bias.Present() ? args.bias.ReadPerChannel<float>(0, 0, 0, c, 0) : 0.0f;
  args.lines.Write(a.mean, 3 * picture * args.padded + c);
  args.lines.Write(fold_factor(KILN_ARGS, a) * scale, (3 * picture + 1) * args.padded + c);
  args.lines.Write(bias, (3 * picture + 2) * args.padded + c);
}
