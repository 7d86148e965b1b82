% -- The second step for a few long strips: a work-item merges the states that gather.cl left.
% -- A reduction has one for a strip. A normalisation has one for each part, which then rewrites that part.
% local F = include("kernels/reduce/cpu/strip.cl")
% if F.normalizes then include("kernels/cpu/load.cl", { name = "src", T = "float", width = 16 }) end
const strip_share mine = find_share(KILN_ARGS, item, args.finishing_parts);
const __global fold_state *partials = (const __global fold_state *)args.partials.GetPtr();
strip_states states;
clear_states(&states, mine.columns);
for (int part = 0, first = item / args.finishing_parts * args.parts; part < args.parts; part++)
  for (int c = 0; c < mine.columns; c += 16)
    put_state(&states, c, fold_merge(get_state(&states, c), partials[((first + part) * args.strip + c) / 16]));
% include("kernels/reduce/cpu/ending.cl", F)
