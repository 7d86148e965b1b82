% -- A set is one point of the transformed kernel, G g G', and a row is a channel of the input.
% local function stride(axis) return uniform(("weights.strides[%d]"):format(axis)) end
% include("kernels/gemm/winograd/factor.cl", { matrix = "G" })
% include("kernels/gemm/pack/gather.cl", { name = "weights" })
% include("kernels/gemm/pack/bias.cl", { first_output = 0 })
const int side = args.tile_w + args.kernel_w - 1;
if (k < args.tap_depth && s < args.column_slices)
    for (int ky = 0; ky < args.kernel_h; ++ky)
        for (int kx = 0; kx < args.kernel_w; ++kx) {
            const int at = 4 * s * ${stride(0)} + ky * ${stride(-3)} + kx * ${stride(-2)} + k * ${stride(-1)};
            value += factor(args.tile_h, args.kernel_h, set / side, ky) * factor(args.tile_w, args.kernel_w, set % side, kx) *
                gather_weights(KILN_ARGS, at, ${stride(0)}, args.columns - 4 * s);
        }
