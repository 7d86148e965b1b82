% -- One slice of one pixel, a channel at a time: for any groups and any storage.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local here, width = problem:pixel("%s"), 4 * block_s
% local from = problem:reads(here)
${problem:declare(here, problem:unflatten("dst", "pixel", 1))}
float sums[4] = {0.0f};
for (int j = 0; j < min(4, args.dst.Channels() - 4 * s); ++j) {
    const int set = (4 * s + j) / args.columns, n = (4 * s + j) % args.columns;
    const int panel = set * args.panels + n / ${width};
    int at = ${width} * panel * args.packed_rows + n % ${width};
    float sum = args.biases.Read(${width} * panel + n % ${width});
    ${problem:tap_loops()}{
        if (${problem:inside(from)})
            for (int i = 0; i < args.tap_depth; ++i) {
                sum += args.src.ReadPerChannel<float>(${problem:at(from, "i + set * args.tap_depth")}) * args.packed.Load<float>(at + ${width} * i);
            }
        at += ${width} * args.packed_depth;
    }
    sums[j] = sum;
}
args.dst.Write<float>(vload4(0, sums), ${problem:at(here, "s")});
