% -- One slice of one pixel, a channel at a time: for any groups and any storage.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local here = problem:pixel("%s")
% local from = problem:reads(here)
% if params.problem == "matmul" then
%   from.x = "args.transpose_a ? i : x"
% end
${problem:declare(here, problem:unflatten("dst", "pixel", 1))}
float sums[4] = {0.0f};
for (int j = 0; j < min(4, args.dst.Channels() - 4 * s); ++j) {
% if problem.grouped then
    const int set = (4 * s + j) / args.columns, n = (4 * s + j) % args.columns;
% else
    const int set = ${problem:matrix("b", here)}, n = 4 * s + j;
% end
    const int panel = set * args.panels + n / 4;
    int at = 4 * panel * args.packed_rows + n % 4;
    float sum = args.biases.Read(4 * panel + n % 4);
    ${problem:tap_loops()}{
        if (${problem:inside(from)})
            for (int i = 0; i < args.tap_depth; ++i) {
% local channel = problem.grouped and "i" .. problem:group_start("args.tap_depth") or "args.transpose_a ? x : i"
                sum += args.${source}.ReadPerChannel<float>(${problem:at(from, channel)}) * args.packed.Load<float>(at + 4 * i);
            }
        at += 4 * args.tap_depth;
    }
    sums[j] = sum;
}
args.dst.Write<float>(vload4(0, sums), ${problem:at(here, "s")});
