% -- Transforms one slice of one row of a tile back, and adds the bias. `line` counts the rows of all tiles.
const int tile = line / args.tile_h, j = line % args.tile_h;
% local function input(i)
%   return ("args.tiles_out.LoadAligned<float4>(((k * side_x + %d) * args.tiles + tile) * args.tiles_out.Channels() + 4 * s)"):format(i)
% end
% local outputs = include("kernels/gemm/winograd/row.cl", { matrix = "AT", input = input, outside = false })
if (top + j >= args.dst.Height()) return;
const float4 bias = args.biases.LoadAligned<float4>(4 * s);
% for i = 0, outputs - 1 do
if (${i} < args.tile_w && left + ${i} < args.dst.Width()) args.dst.Write<float>(t${i} + bias, left + ${i}, top + j, s, b);
% end
