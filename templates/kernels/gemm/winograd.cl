% -- Winograd's transforms as functions. Where the sizes are known, only theirs is generated.
% local transforms = require("kernels.gemm.transforms")
% local possible = transforms.possible(known)
% local M = { size = 1, V = "float" .. lanes, unroll = #possible == 1 and "#pragma unroll" or "" }
% for _, transform in ipairs(possible) do M.size = math.max(M.size, transform.size) end
% local function test(transform)
%   return #possible > 1 and ("if (tile == %d && taps == %d) "):format(transform.tile, transform.kernel) or ""
% end
%
% -- Defines factor(), an entry of G.
% function M.weight_factors()
%   prelude(function()
%     for i, transform in ipairs(possible) do
%       local entries = {}
%       for _, row in ipairs(transform.G) do
%         for _, entry in ipairs(row) do entries[#entries + 1] = float(entry) end
%       end
__constant float factors${i}[] = {${table.concat(entries, ", ")}};
%     end
float factor(int tile, int taps, int point, int tap)
{
%     for i, transform in ipairs(possible) do
    ${i < #possible and test(transform) or ""}return factors${i}[point * taps + tap];
%     end
}
%   end)
% end
%
% -- Applies the matrix "BT" or "AT" along both axes of the private array `d`.
% function M.apply(matrix)
%   prelude(function()
__attribute__((always_inline)) void apply(${M.V} *d, int step, int tile, int taps)
{
%     for _, transform in ipairs(possible) do
%       local inputs = {}
%       for i = 0, transform.size - 1 do inputs[i + 1] = ("d%d = d[%d * step]"):format(i, i) end
    ${test(transform)}{
        const ${M.V} ${table.concat(inputs, ", ")};
%       for i, row in ipairs(transform[matrix]) do
        d[${i - 1} * step] = ${transforms.combination(row, float)};
%       end
    }
%     end
}
%   end)
${M.unroll}
for (int i = 0; i < side_x; ++i) apply(d + i, ${M.size}, args.tile_h, args.kernel_h);
${M.unroll}
for (int j = 0; j < ${matrix == "AT" and "args.tile_h" or "side_y"}; ++j) apply(d + j * ${M.size}, 1, args.tile_w, args.kernel_w);
% end
%
% function M.start()
const int side_x = args.tile_w + args.kernel_w - 1, side_y = args.tile_h + args.kernel_h - 1;
const int left = tile % args.tiles_x * args.tile_w, top = tile / args.tiles_x % args.tiles_y * args.tile_h;
const int b = tile / args.tiles_x / args.tiles_y;
${M.V} d[${M.size * M.size}];
% end
%
% -- The heads of loops over a rectangle of `d`, whose element is M.element.
% function M.each(width, height)
${M.unroll}
for (int j = 0; j < ${height}; ++j)
${M.unroll}
for (int i = 0; i < ${width}; ++i)
% end
% M.element = ("d[j * %d + i]"):format(M.size)
%
% function M.address(tensor)
%   return ("((j * side_x + i) * args.tiles + tile) * args.%s.Channels() + 4 * s"):format(tensor)
% end
% return M
