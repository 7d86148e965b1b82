% -- A row is channel `i` of a tap. The weights are [output, taps..., input], or for a transpose
% -- [input, taps..., output], and only their first axis spans the groups.
% local P = require("kernels.gemm.problems").new(_ENV)
% local function stride(axis) return uniform(("weights.strides[%d]"):format(axis)) end
% include("kernels/gemm/pack/gather.cl", { name = "weights" })
% include("kernels/gemm/pack/bias.cl", { first_output = P.group .. " * args.columns" })
const int tap = k / max(args.packed_depth, 1), i = k - tap * args.packed_depth;
int tap_at = 0, rest = tap;
% for index, axis in ipairs(P.spatial) do
tap_at += rest % ${P.taps[axis]} * ${stride(-1 - index)};
rest /= ${P.taps[axis]};
% end
% if P.transposed then
const int first = set * args.tap_depth + i, last = 4 * s;
% else
const int first = ${P.group} * args.columns + 4 * s, last = i;
% end
if (i < args.tap_depth && s < args.column_slices)
    value = gather_weights(KILN_ARGS, first * ${stride(0)} + tap_at + last * ${stride(-1)}, ${stride(P.transposed and -1 or 0)}, args.columns - 4 * s);
