% -- Normalises a line that a team can hold in registers, and so reads memory once.
% local F = include("kernels/reduce/lines/share.cl")
% include("kernels/reduce/lines/batch.cl", F)
% include("kernels/reduce/lines/team.cl", F)
% include("kernels/reduce/lines/normalize.cl", F)
__local team_memory shared;
const int id = place_in_group();
const line_share mine = find_share(KILN_ARGS, item / ${group} * ${group} + id, 1, args.steps);

fold_vector held[${batch}];
load_batch(KILN_ARGS, mine, mine.first, held);
fold_state a = fold_batch(KILN_ARGS, mine, mine.first, held, FOLD_EMPTY);
a = merge_line(KILN_ARGS, a, id, &shared);
normalize_batch(KILN_ARGS, mine, mine.first, held, a, fold_factor(KILN_ARGS, a));
