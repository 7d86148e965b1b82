% -- Transforms `lanes` channels of one tile of the input.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local winograd = include("kernels/gemm/winograd.cl")
% winograd.start()
% winograd.each("side_x", "side_y")
{
    const int x = left + i - args.pad_left, y = top + j - args.pad_top;
% if lanes == 4 then
    ${winograd.element} = args.src.ReadOrZero<float>(x, y, s, b);
% else
    const bool inside = (uint)x < (uint)args.src.Width() && (uint)y < (uint)args.src.Height();
    ${winograd.element} = inside ? args.src.Load<${winograd.V}>(${problem:offset("src", problem:pixel("%s"))} + 4 * s) : (${winograd.V})0.0f;
% end
}
% winograd.apply("BT")
% winograd.each("side_x", "side_y")
    args.tiles_in.StoreAligned<${winograd.V}>(${winograd.element}, ${winograd.address("tiles_in")});
