% -- Stores `count` lanes of a vector of T at a flat index of dst.
% include("kernels/move/flat.cl", { vector = lanes })
% prelude(function()
KILN_INLINE void store_dst(KILN_PARAMS, ${T}${lanes} value, int i, int count) {
  if (count >= ${lanes} && args.aligned) {
    store_vector(KILN_ARGS, value, i);
    return;
  }
% for k = 0, lanes - 1 do
  if (count > ${k}) store_element(KILN_ARGS, value.s${k}, i + ${k});
% end
}
% end)
