% -- Transforms one slice of one row of a tile of the input. `line` counts the rows of all tiles.
const int tile = line / (args.tile_h + args.kernel_h - 1), j = line % (args.tile_h + args.kernel_h - 1);
% -- Columns past an edge are read at the edge and then dropped, so that no branch parts a row's loads.
% local function x(i) return ("(left + %d - args.pad_left)"):format(i) end
% local function input(i)
%   return ("args.src.Read<float>(clamp(%s, 0, args.src.Width() - 1), top + k - args.pad_top, s, b)"):format(x(i))
% end
% local outside = {
%   row = "(uint)(top + k - args.pad_top) >= (uint)args.src.Height() || args.src.Width() == 0",
%   column = function(i) return ("(uint)%s >= (uint)args.src.Width()"):format(x(i)) end,
% }
% for i = 0, include("kernels/gemm/winograd/row.cl", { matrix = "BT", input = input, outside = outside }) - 1 do
if (${i} < side_x) args.tiles_in.StoreAligned<float4>(t${i}, ((j * side_x + ${i}) * args.tiles + tile) * args.tiles_in.Channels() + 4 * s);
% end
