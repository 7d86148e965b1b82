% -- One slice of one pixel, a channel at a time: for any groups and any storage.
% local P = include("kernels/gemm/pixels/pixel.cl")
% include("kernels/gemm/pixels/taps.cl", P)
% local width = 4 * block_s
const gemm_pixel here = pixel_in_line(pixel % args.dst.Width(), pixel / args.dst.Width(), args.dst.Height(), args.dst.Depth());
float4 sums = 0.0f;
for (int j = 0; j < min(4, args.dst.Channels() - 4 * s); ++j) {
    const int set = (4 * s + j) / args.columns, n = (4 * s + j) % args.columns;
    const int panel = set * args.panels + n / ${width};
    int at = ${width} * panel * args.packed_rows + n % ${width};
    float sum = args.biases.Read(${width} * panel + n % ${width});
    for (int kz = 0; kz < ${P.taps.z}; ++kz)
    for (int ky = 0; ky < ${P.taps.y}; ++ky)
    for (int kx = 0; kx < ${P.taps.x}; ++kx) {
        const gemm_pixel from = tap_source(KILN_ARGS, here, kx, ky, kz);
        if (inside_source(KILN_ARGS, from))
            for (int i = 0; i < args.tap_depth; ++i)
                sum += args.src.ReadPerChannel<float>(${P.at("from", "i + set * args.tap_depth")}) * args.packed.Load<float>(at + ${width} * i);
        at += ${width} * args.packed_depth;
    }
    sums = select(sums, (float4)sum, (int4)(0, 1, 2, 3) == j);
}
args.dst.Write<float>(sums, ${P.at("here", "s")});
