% -- The driver copies the weights into local memory: as bits, since a device without fp16 has no
% -- vectors of half.
typedef ${args.packed.element.bits == 16 and "uint2" or "uint4"} cache_vector;
typedef const __local cache_vector *step_weights;

KILN_INLINE void fill_cache(KILN_PARAMS, __local cache_vector *cache, int step, int steps) {
    const __global cache_vector *from = (const __global cache_vector *)args.packed.GetPtr() + step * ${4 * block_s};
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copy = async_work_group_copy(cache, from, steps * ${4 * block_s}, 0);
    wait_group_events(1, &copy);
}

KILN_INLINE float4 weight_at(KILN_PARAMS, step_weights w, int k, int j) {
% if args.packed.element == T then
    return convert_float4(as_${T}4(w[k * ${block_s} + j]));
% else
    return vloada_half4(k * ${block_s} + j, (const __local half *)w);
% end
}
