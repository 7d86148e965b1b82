% -- The first step for a few long strips: a work-item folds one part of the rows into `partials`.
% local common = fold == "sum" or fold == "mean" or fold == "softmax" or params.affine == "channel"
% if not common then unsupported("it is not worth its size") end
% local F = include("kernels/reduce/cpu/strip.cl")
% include("kernels/cpu/load.cl", { name = "src", T = "float", width = 16 })
% include("kernels/reduce/cpu/fold_rows.cl", F)
const strip_share mine = find_share(KILN_ARGS, item, args.parts);
strip_states states;
fold_strip(KILN_ARGS, mine, &states);
__global fold_state *partials = (__global fold_state *)args.partials.GetPtr() + item * args.strip / 16;
for (int c = 0; c < mine.columns; c += 16) partials[c / 16] = get_state(&states, c);
