% -- Masks for kernels that hold scores as runs of four keys.
% include("kernels/attention/mask.cl", { lanes = 4, applied = 4 })
% prelude(function()
// Where a row's mask starts, and where its keys end.
KILN_INLINE int2 describe_row(KILN_PARAMS, const attention_task *task, attention_row row) {
  return (int2)(locate_mask(KILN_ARGS, task, row), end_of_row(KILN_ARGS, task, row));
}

KILN_INLINE float4 mask_run(KILN_PARAMS, float4 scores, int2 described, int key) {
  if (HAS_MASK) scores = apply_mask(KILN_ARGS, scores, read_mask(KILN_ARGS, described.x, key));
  return key + (int4)(0, 1, 2, 3) < described.y ? scores : -INFINITY;
}

KILN_INLINE float largest_lane(float4 x) { return fmax(fmax(x.x, x.y), fmax(x.z, x.w)); }
% end)
