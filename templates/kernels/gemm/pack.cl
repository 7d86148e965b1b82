% -- Packs row `k` of slice `s` of the right-hand side, with zeros past its ends. The op's file in pack/
% -- fills `value`.
float4 value = 0.0f;
% include("kernels/gemm/pack/" .. problem .. ".cl")
if (k < args.packed_rows) {
% if params.with_zeros and problem == "convolution" and spatial_axes > 0 then
    if (s == 0 && set == 0) args.zeros.Write(0.0f, k);
% end
% if weights_in == "images" then
    const int line = (set * args.packed_rows + k) / 4;
%   for j = 0, 3 do
    if (k % 4 == ${j}) args.packed${j}.Write<float>(value, s, line);
%   end
% else
    const int place = (set * args.panels + s / ${block_s}) * args.packed_rows + k;
    args.packed.StoreAligned<float4>(value, 4 * (place * ${block_s} + s % ${block_s}));
% end
}
