% -- Packs row `k` of slice `s` of the right-hand side, with zeros past its ends.
% local problem = require("kernels.gemm.problems").new(_ENV)
float value[4] = {0.0f};
% if params.problem == "matmul" then
%   local at = problem:unflatten("b", "set", 2)
const int y = ${at.y}, z = ${at.z}, b = ${at.b};
if (k < args.reduction && s < args.column_slices) {
    if (!args.transpose_b)
        vstore4(args.b.Read<float>(k, y, z, s, b), 0, value);
    else
        for (int j = 0; j < min(4, args.columns - 4 * s); ++j)
            value[j] = args.b.ReadPerChannel<float>(4 * s + j, y, z, k, b);
}
% else
%   local winograd = params.problem == "winograd"
float offset[4] = {0.0f};
const int tap = k / max(args.packed_depth, 1), i = k - tap * args.packed_depth;
for (int j = 0; j < min(4, args.columns - 4 * s); ++j) {
    const int n = 4 * s + j, o = n${problem:group_start("args.columns")};
    if (k == 0 && args.bias.Present()) offset[j] = args.bias.Load<float>(o * ${uniform("bias.strides[-1]")});
    if (i >= args.tap_depth) continue;
%   local outer, inner = "o", "i"
%   if problem.transposed then outer, inner = "(set * args.tap_depth + i)", "n" end
    int at = ${outer} * ${uniform("weights.strides[0]")} + ${inner} * ${uniform("weights.strides[-1]")};
%   if winograd then
%     include("kernels/gemm/winograd.cl").weight_factors()
    const int side = args.tile_w + args.kernel_w - 1;
    for (int ky = 0; ky < args.kernel_h; ++ky)
        for (int kx = 0; kx < args.kernel_w; ++kx)
            value[j] += factor(args.tile_h, args.kernel_h, set / side, ky) * factor(args.tile_w, args.kernel_w, set % side, kx) *
                args.weights.Load<float>(at + ky * ${uniform("weights.strides[-3]")} + kx * ${uniform("weights.strides[-2]")});
%   else
%     local rest = "tap"
%     for index, axis in ipairs(problem.spatial) do
    at += ${rest} % ${problem:kernel(axis)} * ${uniform(("weights.strides[%d]"):format(-1 - index))};
%       rest = rest .. " / " .. problem:kernel(axis)
%     end
    value[j] = args.weights.Load<float>(at);
%   end
}
if (k == 0) args.biases.Store<float4>(vload4(0, offset), 4 * (set * args.panels * ${block_s} + s));
% end
if (k < args.packed_rows) {
% if params.with_zeros and #problem.spatial > 0 then
    if (s == 0 && set == 0) args.zeros.Write(0.0f, k);
% end
% if weights_in == "images" then
    const int line = (set * args.packed_rows + k) / 4;
%   for j = 0, 3 do
    if (k % 4 == ${j}) args.packed${j}.Write<float>(vload4(0, value), s, line);
%   end
% else
    const int place = (set * args.panels + s / ${block_s}) * args.packed_rows + k;
    args.packed.StoreAligned<float4>(vload4(0, value), 4 * (place * ${block_s} + s % ${block_s}));
% end
}
