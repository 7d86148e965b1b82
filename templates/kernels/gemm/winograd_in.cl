% -- Transforms `lanes` channels of one tile of the input.
% if lanes > 4 and backend ~= "opencl" then unsupported("a shader so wide takes minutes to compile") end
% local W = include("kernels/gemm/winograd.cl", { matrix = "BT" })
${W.unroll}
for (int j = 0; j < side_y; ++j) {
${W.unroll}
    for (int i = 0; i < side_x; ++i) {
        const int x = left + i - args.pad_left, y = top + j - args.pad_top;
% if lanes == 4 then
        d[j * ${W.size} + i] = args.src.ReadOrZero<float>(x, y, s, b);
% else
        const bool inside = (uint)x < (uint)args.src.Width() && (uint)y < (uint)args.src.Height();
        const int at = x * ${uniform("src.strides[-2]")} + y * ${uniform("src.strides[-3]")} + b * ${uniform("src.strides[-4]")};
        d[j * ${W.size} + i] = inside ? args.src.Load<float${lanes}>(at + 4 * s) : (float${lanes})0.0f;
% end
    }
}
transform_tile(KILN_ARGS, d, side_y);
${W.unroll}
for (int j = 0; j < side_y; ++j) {
${W.unroll}
    for (int i = 0; i < side_x; ++i)
        args.tiles_in.StoreAligned<float${lanes}>(d[j * ${W.size} + i], ((j * side_x + i) * args.tiles + tile) * args.tiles_in.Channels() + 4 * s);
}
