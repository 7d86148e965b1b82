% -- Defines gather_NAME: up to four elements of that tensor, `stride` apart, and zeros after `count`.
% prelude(function()
KILN_INLINE float4 gather_${name}(KILN_PARAMS, int at, int stride, int count) {
    float4 value = 0.0f;
% for j = 0, 3 do
    if (${j} < count) value.s${j} = args.${name}.Load<float>(at + ${j} * stride);
% end
    return value;
}
% end)
