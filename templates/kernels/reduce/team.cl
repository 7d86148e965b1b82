% -- A team folds a whole line. For a normalisation it then reads the line again.
% local F = include("kernels/reduce/lines/share.cl")
% include("kernels/reduce/lines/batch.cl", F)
% include("kernels/reduce/lines/merge.cl", F)
__local team_memory shared;
const line_share mine = find_share(KILN_ARGS, item, 1, args.steps);

fold_vector batch[${batch}];
fold_state a = FOLD_EMPTY;
for (int start = mine.first; start < mine.end; start += ${batch} * args.team) {
  load_batch(KILN_ARGS, mine, start, batch);
  a = fold_batch(KILN_ARGS, mine, start, batch, a);
}
a = merge_team(KILN_ARGS, args.rows ? fold_merge_lanes(a) : a, mine.member, &shared);

% if F.normalizes then
%   include("kernels/reduce/lines/normalize.cl", F)
a = spread_state(KILN_ARGS, a, mine.member, &shared);
const fold_vector factor = fold_factor(KILN_ARGS, a);
for (int start = mine.first; start < mine.end; start += ${batch} * args.team) {
  load_batch(KILN_ARGS, mine, start, batch);
  normalize_batch(KILN_ARGS, mine, start, batch, a, factor);
}
% else
%   include("kernels/reduce/lines/result.cl", F)
store_result(KILN_ARGS, mine, a);
% end
