% -- Transforms one slice of one row of a tile of the input. `line` counts the rows of all tiles.
const int tile = line / (args.tile_h + args.kernel_h - 1), j = line % (args.tile_h + args.kernel_h - 1);
% local function input(i)
%   return ("args.src.ReadOrZero<float>(left + %d - args.pad_left, top + k - args.pad_top, s, b)"):format(i)
% end
% for i = 0, include("kernels/gemm/winograd/row.cl", { matrix = "BT", input = input }) - 1 do
if (${i} < side_x) args.tiles_in.StoreAligned<float4>(t${i}, ((j * side_x + ${i}) * args.tiles + tile) * args.tiles_in.Channels() + 4 * s);
% end
