% -- The first row also packs the bias, whose values for this set start at `first_output`.
if (k == 0) {
    float bias[4] = {0.0f};
    for (int j = 0; args.bias.Present() && j < min(4, args.columns - 4 * s); ++j)
        bias[j] = args.bias.Load<float>((${first_output} + 4 * s + j) * ${uniform("bias.strides[-1]")});
    args.biases.Store<float4>(vload4(0, bias), 4 * (set * args.panels * ${block_s} + s));
}
