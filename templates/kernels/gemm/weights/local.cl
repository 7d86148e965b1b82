% -- The work-items of a group copy the weights into local memory together.
typedef ${T}4 cache_vector;
typedef const __local cache_vector *step_weights;

KILN_INLINE void fill_cache(KILN_PARAMS, __local cache_vector *cache, int step, int steps) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < steps * ${4 * block_s}; i += ${group_x})
        cache[i] = args.packed.LoadAligned<${T}4>(4 * (step * ${4 * block_s} + i));
    barrier(CLK_LOCAL_MEM_FENCE);
}

KILN_INLINE float4 weight_at(KILN_PARAMS, step_weights w, int k, int j) { return convert_float4(w[k * ${block_s} + j]); }
