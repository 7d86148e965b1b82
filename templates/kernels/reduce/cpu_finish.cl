% -- The second step for a few long lines on a CPU: a work-item merges the states that cpu_gather.cl left.
% -- A reduction has one for a line. A normalisation has one for each part, which then rewrites that part.
% local F = include("kernels/reduce/lines/share.cl")
% if F.normalizes then include("kernels/reduce/lines/load.cl", { name = "src", scalar = F.scalar }) end
const line_share mine = find_share(KILN_ARGS, item, args.finishing_parts, args.chunk);
const __global fold_state *partials = (const __global fold_state *)args.partials.GetPtr() + mine.partials;
fold_state a = FOLD_EMPTY;
for (int part = 0; mine.active && part < args.parts; part++) a = fold_merge(a, partials[part]);
% include("kernels/reduce/lines/cpu_ending.cl", F)
