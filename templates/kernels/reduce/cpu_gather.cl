% -- The first step for a few long lines on a CPU: a work-item folds one part into `partials`.
% local F = include("kernels/reduce/lines/share.cl")
% include("kernels/reduce/lines/load.cl", { name = "src", scalar = F.scalar })
% include("kernels/reduce/lines/run.cl", F)
const line_share mine = find_share(KILN_ARGS, item, args.parts, args.chunk);
const fold_state a = fold_run(KILN_ARGS, mine);
if (mine.active) ((__global fold_state *)args.partials.GetPtr())[mine.partials + mine.part] = a;
