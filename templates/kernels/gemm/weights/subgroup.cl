% -- Each work-item of a sub-group loads one vector of the step, and broadcasts it to the others.
typedef ${T}4 step_weights;

KILN_INLINE step_weights find_weights(KILN_PARAMS, int step, int panel) {
    return args.packed.LoadAligned<${T}4>(4 * (step * ${4 * block_s} + (int)get_sub_group_local_id() % ${4 * block_s}));
}

KILN_INLINE float4 weight_at(KILN_PARAMS, step_weights w, int k, int j) {
    const uint owner = k * ${block_s} + j;
    return (float4)(sub_group_broadcast(w.x, owner), sub_group_broadcast(w.y, owner), sub_group_broadcast(w.z, owner), sub_group_broadcast(w.w, owner));
}
