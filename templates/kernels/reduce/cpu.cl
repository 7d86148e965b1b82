% -- One work-item folds a whole line, in wide vectors. For a normalisation it then reads the line again.
% local F = include("kernels/reduce/lines/share.cl")
% include("kernels/reduce/lines/load.cl", { name = "src", scalar = F.scalar })
% include("kernels/reduce/lines/run.cl", F)
const line_share mine = find_share(KILN_ARGS, item, 1, args.steps);
const fold_state a = fold_run(KILN_ARGS, mine);
% include("kernels/reduce/lines/cpu_ending.cl", F)
