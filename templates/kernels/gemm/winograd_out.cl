% -- Transforms `lanes` channels of one tile back, and adds the bias.
% local W = include("kernels/gemm/winograd.cl", { matrix = "AT" })
${W.unroll}
for (int j = 0; j < side_y; ++j) {
${W.unroll}
    for (int i = 0; i < side_x; ++i)
        d[j * ${W.size} + i] = args.tiles_out.LoadAligned<float${lanes}>(((j * side_x + i) * args.tiles + tile) * args.tiles_out.Channels() + 4 * s);
}
transform_tile(KILN_ARGS, d, args.tile_h);
const float${lanes} bias = args.biases.LoadAligned<float${lanes}>(4 * s);
${W.unroll}
for (int j = 0; j < args.tile_h; ++j) {
${W.unroll}
    for (int i = 0; i < args.tile_w; ++i) {
        const int x = left + i, y = top + j;
        if (x >= args.dst.Width() || y >= args.dst.Height()) continue;
        float${lanes} value = d[j * ${W.size} + i] + bias;
% if lanes == 4 then
        args.dst.Write<float>(value, x, y, s, b);
% else
        const int at = x * ${uniform("dst.strides[-2]")} + y * ${uniform("dst.strides[-3]")} + b * ${uniform("dst.strides[-4]")};
        args.dst.Linking<float${lanes}>(value, x, y, s, b);
        args.dst.Store<float${lanes}>(value, at + 4 * s);
% end
    }
}
