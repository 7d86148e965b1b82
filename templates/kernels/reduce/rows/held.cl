% -- Normalises a row of whole vectors that a team can hold in registers, and so reads memory once.
% local F = include("kernels/reduce/rows/state.cl")
% include("kernels/reduce/rows/batch.cl", F)
__local team_memory shared;
const int id = place_in_group(), row = (item / ${group} * ${group} + id) >> ${uniform("log2(team)")};
const row_share mine = {min(row, args.outer - 1) * args.n, (id & (args.team - 1)) * args.vector, args.n, row < args.outer};

row_batch held;
load_batch(KILN_ARGS, mine, mine.first, held);
const fold_state a = merge_team(KILN_ARGS, fold_batch(KILN_ARGS, mine, mine.first, held), id, &shared);
normalize_batch(KILN_ARGS, mine, mine.first, held, a, fold_factor(KILN_ARGS, a));
