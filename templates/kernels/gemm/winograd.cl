% -- What both of Winograd's transforms start with: the place of the tile, and `d`, which holds it in rows of
% -- `size`. transform_tile applies `matrix`, which is "BT" or "AT", along both axes. Where the sizes are
% -- known, only their transform is generated, and the loops are unrolled. Returns those two constants.
% local transforms = require("kernels.gemm.transforms")
% local possible, size = transforms.possible(known), 1
% for _, transform in ipairs(possible) do size = math.max(size, transform.size) end
% local unroll = #possible == 1 and "#pragma unroll" or ""
% prelude(function()
KILN_INLINE void transform_line(float${lanes} *d, int step, int tile, int taps) {
% for _, transform in ipairs(possible) do
    if (tile == ${transform.tile} && taps == ${transform.kernel}) {
%   for i = 0, transform.size - 1 do
        const float${lanes} d${i} = d[${i} * step];
%   end
%   for i, row in ipairs(transform[matrix]) do
        d[${i - 1} * step] = ${transforms.combination(row, float)};
%   end
    }
% end
}

% -- Of the result, only `rows` rows are needed.
KILN_INLINE void transform_tile(KILN_PARAMS, float${lanes} *d, int rows) {
${unroll}
    for (int i = 0; i < args.tile_w + args.kernel_w - 1; ++i) transform_line(d + i, ${size}, args.tile_h, args.kernel_h);
${unroll}
    for (int j = 0; j < rows; ++j) transform_line(d + j * ${size}, 1, args.tile_w, args.kernel_w);
}
% end)
const int side_x = args.tile_w + args.kernel_w - 1, side_y = args.tile_h + args.kernel_h - 1;
const int left = tile % args.tiles_x * args.tile_w, top = tile / args.tiles_x % args.tiles_y * args.tile_h;
const int b = tile / args.tiles_x / args.tiles_y;
float${lanes} d[${size * size}];
% return { size = size, unroll = unroll }
