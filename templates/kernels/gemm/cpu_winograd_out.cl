% -- Transforms `lanes` channels of one tile back, and adds the bias.
% local T = include("kernels/gemm/winograd/tile.cl", { matrix = "AT" })
#pragma unroll
for (int point = 0; point < ${T.size * T.size}; ++point)
    d[point] = args.tiles_out.LoadAligned<float${lanes}>((point * args.tiles + tile) * args.tiles_out.Channels() + 4 * s);
transform_tile(d);
const float${lanes} bias = args.biases.LoadAligned<float${lanes}>(4 * s);
#pragma unroll
for (int j = 0; j < ${T.tile}; ++j) {
#pragma unroll
    for (int i = 0; i < ${T.tile}; ++i) {
        const int x = left + i, y = top + j;
        if (x >= args.dst.Width() || y >= args.dst.Height()) continue;
        float${lanes} value = d[j * ${T.size} + i] + bias;
        const int at = x * ${uniform("dst.strides[-2]")} + y * ${uniform("dst.strides[-3]")} + b * ${uniform("dst.strides[-4]")};
        args.dst.Linking<float${lanes}>(value, x, y, s, b);
        args.dst.Store<float${lanes}>(value, at + 4 * s);
    }
}
