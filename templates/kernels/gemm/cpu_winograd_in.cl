% -- Transforms `lanes` channels of one tile of the input.
% local T = include("kernels/gemm/winograd/tile.cl", { matrix = "BT" })
#pragma unroll
for (int j = 0; j < ${T.size}; ++j) {
#pragma unroll
    for (int i = 0; i < ${T.size}; ++i) {
        const int x = left + i - args.pad_left, y = top + j - args.pad_top;
        const bool inside = (uint)x < (uint)args.src.Width() && (uint)y < (uint)args.src.Height();
        const int at = x * ${uniform("src.strides[-2]")} + y * ${uniform("src.strides[-3]")} + b * ${uniform("src.strides[-4]")};
        d[j * ${T.size} + i] = inside ? args.src.Load<float${lanes}>(at + 4 * s) : (float${lanes})0.0f;
    }
}
transform_tile(d);
#pragma unroll
for (int point = 0; point < ${T.size * T.size}; ++point)
    args.tiles_in.StoreAligned<float${lanes}>(d[point], (point * args.tiles + tile) * args.tiles_in.Channels() + 4 * s);
