% -- A row is channel `i` of a tap. The weights are [output, taps..., input], or for a transpose
% -- [input, taps..., output], and only their first axis spans the groups.
% local P = require("kernels.gemm.problems").new(_ENV)
% local function stride(axis) return uniform(("weights.strides[%d]"):format(axis)) end
% include("kernels/gemm/pack/bias.cl", { first_output = P.group .. " * args.columns" })
const int tap = k / max(args.packed_depth, 1), i = k - tap * args.packed_depth;
int tap_at = 0, rest = tap;
% for index, axis in ipairs(P.spatial) do
tap_at += rest % ${P.taps[axis]} * ${stride(-1 - index)};
rest /= ${P.taps[axis]};
% end
for (int j = 0; i < args.tap_depth && j < min(4, args.columns - 4 * s); ++j) {
% if P.transposed then
    const int first = set * args.tap_depth + i, last = 4 * s + j;
% else
    const int first = ${P.group} * args.columns + 4 * s + j, last = i;
% end
    value[j] = args.weights.Load<float>(first * ${stride(0)} + tap_at + last * ${stride(-1)});
}
