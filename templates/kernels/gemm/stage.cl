% -- Copies `stage_slices` slices of the source into contiguous rows, undoing a transpose.
% local P = include("kernels/gemm/pixels/pixel.cl")
const gemm_pixel here = pixel_in_line(x, line, args.staged.Height(), args.staged.Depth());
% if stage_slices > 1 then
%   include("kernels/gemm/pixels/offset.cl", { name = source })
%   include("kernels/gemm/pixels/offset.cl", { name = "staged" })
if (!args.source_transposed && ${uniform(source .. ".strides[-1]")} == 1 && 4 * (first + ${stage_slices}) <= args.source_channels) {
    const int from = offset_in_${source}(KILN_ARGS, here), to = offset_in_staged(KILN_ARGS, here);
    for (int c = 4 * first; c < 4 * (first + ${stage_slices}); c += 16)
        args.staged.Store<float16>(args.${source}.Load<float16>(from + c), to + c);
    return;
}
% end
for (int s = first; s < min(first + ${stage_slices}, args.staged.Slices()); ++s) {
    float4 value = 0.0f;
% if known("source_transposed") ~= 0 then
    if (args.source_transposed) {
%   for j = 0, 3 do
        if (4 * s + ${j} < args.source_channels) value.s${j} = args.${source}.ReadPerChannel<float>(4 * s + ${j}, here.y, here.z, x, here.b);
%   end
    } else
% end
    value = args.${source}.Read<float>(${P.at("here", "s")});
    args.staged.Write<float>(value, ${P.at("here", "s")});
}
