% -- A work-item folds all the rows of a strip.
% local F = include("kernels/reduce/cpu/strip.cl")
% include("kernels/cpu/load.cl", { name = "src", T = "float", width = 16 })
% include("kernels/reduce/cpu/fold_rows.cl", F)
const strip_share mine = find_share(KILN_ARGS, item, 1);
strip_states states;
fold_strip(KILN_ARGS, mine, &states);
% include("kernels/reduce/cpu/ending.cl", F)
