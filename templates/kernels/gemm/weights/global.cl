% -- Each work-item loads its own weights from a buffer.
typedef int step_weights;

KILN_INLINE step_weights find_weights(KILN_PARAMS, int step, int panel) { return step * ${4 * block_s}; }

KILN_INLINE float4 weight_at(KILN_PARAMS, step_weights w, int k, int j) {
    return convert_float4(args.packed.LoadAligned<${T}4>(4 * (w + k * ${block_s} + j)));
}
