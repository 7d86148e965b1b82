% -- The first row also packs the bias, whose values for this set start at `first_output`.
% include("kernels/gemm/pack/gather.cl", { name = "bias" })
if (k == 0) {
    const int stride = ${uniform("bias.strides[-1]")}, count = args.bias.Present() ? args.columns - 4 * s : 0;
    const float4 bias = gather_bias(KILN_ARGS, (${first_output} + 4 * s) * stride, stride, count);
    args.biases.Store<float4>(bias, 4 * (set * args.panels * ${block_s} + s));
}
