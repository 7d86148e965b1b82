% -- A set is one point of the transformed kernel, G g G', and a row is a channel of the input.
% local possible = require("kernels.gemm.transforms").possible(known)
% local function stride(axis) return uniform(("weights.strides[%d]"):format(axis)) end
% prelude(function()
% for i, transform in ipairs(possible) do
__constant float factors${i}[] = {
%   for _, row in ipairs(transform.G) do
%     local entries = {}
%     for tap, entry in ipairs(row) do entries[tap] = float(entry) end
    ${table.concat(entries, ", ")},
%   end
};
% end

% -- An entry of G.
float factor(int tile, int taps, int point, int tap) {
% for i = 1, #possible - 1 do
    if (tile == ${possible[i].tile} && taps == ${possible[i].kernel}) return factors${i}[point * taps + tap];
% end
    return factors${#possible}[point * taps + tap];
}
% end)
% include("kernels/gemm/pack/bias.cl", { first_output = 0 })
const int side = args.tile_w + args.kernel_w - 1;
for (int j = 0; k < args.tap_depth && j < min(4, args.columns - 4 * s); ++j) {
    const int at = (4 * s + j) * ${stride(0)} + k * ${stride(-1)};
    for (int ky = 0; ky < args.kernel_h; ++ky)
        for (int kx = 0; kx < args.kernel_w; ++kx)
            value[j] += factor(args.tile_h, args.kernel_h, set / side, ky) * factor(args.tile_w, args.kernel_w, set % side, kx) *
                args.weights.Load<float>(at + ky * ${stride(-3)} + kx * ${stride(-2)});
}
