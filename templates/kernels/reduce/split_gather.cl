% -- The first step for a few long lines: a team folds one part, and leaves its state in `partials`.
% local F = include("kernels/reduce/lines/share.cl")
% if not F.scalar.float then unsupported("integers take the portable forms") end
% include("kernels/reduce/lines/batch.cl", F)
% include("kernels/reduce/lines/merge.cl", F)
__local team_memory shared;
const line_share mine = find_share(KILN_ARGS, item, args.parts, args.chunk);

fold_vector batch[${batch}];
fold_state a = FOLD_EMPTY;
for (int start = mine.first; start < mine.end; start += ${batch} * args.team) {
  load_batch(KILN_ARGS, mine, start, batch);
  a = fold_batch(KILN_ARGS, mine, start, batch, a);
}
a = merge_team(KILN_ARGS, args.rows ? fold_merge_lanes(a) : a, mine.member, &shared);

__global fold_state *partials = (__global fold_state *)args.partials.GetPtr() + mine.partials;
if (mine.member == 0 && mine.active) partials[mine.part * args.across] = a;
