% -- Copies `stage_slices` slices of the source into contiguous rows, undoing a transpose.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local here, from = problem:pixel("%s"), problem:pixel("%s")
% local at = problem:unflatten("staged", "line", 2)
% for i = 2, #problem.axes do
const int ${problem.axes[i]} = ${at[problem.axes[i]]};
% end
% if stage_slices > 1 then
if (!args.source_transposed && ${uniform(source .. ".strides[-1]")} == 1 && 4 * (first + ${stage_slices}) <= args.source_channels) {
    for (int c = 4 * first; c < 4 * (first + ${stage_slices}); c += 16)
        args.staged.Store<float16>(args.${source}.Load<float16>(${problem:offset(source, here)} + c), ${problem:offset("staged", here)} + c);
    return;
}
% end
for (int s = first; s < min(first + ${stage_slices}, args.staged.Slices()); ++s) {
    float value[4] = {0.0f};
% if known("source_transposed") ~= 0 then
%   from.x = "4 * s + j"
    if (args.source_transposed)
        for (int j = 0; j < min(4, args.source_channels - 4 * s); ++j)
            value[j] = args.${source}.ReadPerChannel<float>(${problem:at(from, "x")});
    else
% end
    vstore4(args.${source}.Read<float>(${problem:at(here, "s")}), 0, value);
    args.staged.Write<float>(vload4(0, value), ${problem:at(here, "s")});
}
