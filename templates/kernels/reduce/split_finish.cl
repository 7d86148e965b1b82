% -- The second step for a few long lines: a team merges the states that split_gather.cl left. A reduction
% -- has one team for a line. A normalisation has one for each part, which then rewrites that part.
% local F = include("kernels/reduce/lines/share.cl")
% include("kernels/reduce/lines/merge.cl", F)
__local team_memory shared;
% if F.normalizes then
% -- Groups and steps go backward, since the cache still holds what the first step read last.
const int turn = get_num_groups(0) - 1 - item / ${group};
const line_share mine = find_share(KILN_ARGS, turn * ${group} + get_local_id(0), args.parts, args.chunk);
% else
const line_share mine = find_share(KILN_ARGS, item, 1, args.steps);
% end

const __global fold_state *partials = (const __global fold_state *)args.partials.GetPtr() + mine.partials;
fold_state a = FOLD_EMPTY;
for (int part = mine.member; mine.active && part < args.parts; part += args.team)
  a = fold_merge(a, partials[part * args.across]);
a = merge_team(KILN_ARGS, a, mine.member, &shared);

% if F.normalizes then
%   include("kernels/reduce/lines/batch.cl", F)
%   include("kernels/reduce/lines/normalize.cl", F)
a = spread_state(KILN_ARGS, a, mine.member, &shared);
fold_vector batch[${batch}];
const fold_vector factor = fold_factor(KILN_ARGS, a);
const int stride = ${batch} * args.team, last = mine.first + (mine.end - 1 - mine.first) / stride * stride;
for (int start = last; start >= mine.first; start -= stride) {
  load_batch(KILN_ARGS, mine, start, batch);
  normalize_batch(KILN_ARGS, mine, start, batch, a, factor);
}
% else
%   include("kernels/reduce/lines/result.cl", F)
store_result(KILN_ARGS, mine, a);
% end
