% -- Each lane of the source has an image, with a line for each step.
typedef int2 step_weights;

KILN_INLINE step_weights find_weights(KILN_PARAMS, int step, int panel) { return (int2)(panel * ${block_s}, step); }

KILN_INLINE float4 weight_at(KILN_PARAMS, step_weights w, int k, int j) {
% for lane = 0, 2 do
    if (k == ${lane}) return convert_float4(args.packed${lane}.Read(w.x + j, w.y));
% end
    return convert_float4(args.packed3.Read(w.x + j, w.y));
}
