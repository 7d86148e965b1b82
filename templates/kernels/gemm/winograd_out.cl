% -- Transforms `lanes` channels of one tile back, and adds the bias.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local winograd = include("kernels/gemm/winograd.cl")
% winograd.start()
% winograd.each("side_x", "side_y")
    ${winograd.element} = args.tiles_out.LoadAligned<${winograd.V}>(${winograd.address("tiles_out")});
% winograd.apply("AT")
const ${winograd.V} bias = args.biases.LoadAligned<${winograd.V}>(4 * s);
% winograd.each("args.tile_w", "args.tile_h")
{
    const int x = left + i, y = top + j;
    if (x >= args.dst.Width() || y >= args.dst.Height()) continue;
    ${winograd.V} value = ${winograd.element} + bias;
% if lanes == 4 then
    args.dst.Write<float>(value, x, y, s, b);
% else
    args.dst.Linking<${winograd.V}>(value, x, y, s, b);
    args.dst.Store<${winograd.V}>(value, ${problem:offset("dst", problem:pixel("%s"))} + 4 * s);
% end
}
