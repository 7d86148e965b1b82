% -- Makes entries from the tensor that is ranked, after entry.cl.
% local element = args[ranked].element
% local T = element.float and "float" or element
% include("kernels/line_start.cl", { name = "source_start", over = ranked, last = -1, stride = ranked .. ".strides[@]" })
% prelude(function()
/* False for an element that takes no part. */
KILN_INLINE bool read_entry(KILN_PARAMS, int start, int position, entry *made) {
  const ${T} value = args.${ranked}.Load<${T}>(start + position * ${uniform(ranked .. ".strides[along]")});
  const uint flip = args.ascending ? ~0u : 0u;
% if element.float then
  /* The zeros are equal, and NaN is above all else. */
  const uint bits = as_uint(value), size = bits & 0x7fffffffu;
  const uint key = size > 0x7f800000u ? ~0u : bits == size ? 0x80000000u + size : 0x80000000u - size;
  *made = (entry)(position, key ^ flip);
% elseif element.bits == 64 then
  const uint2 key = as_uint2(value) ^ flip;
  *made = (entry)(position, key.x, key.y${element.signed and " ^ 0x80000000u" or ""}, 0);
% else
  *made = (entry)(position, (uint)value ^ flip${element.signed and " ^ 0x80000000u" or ""});
% end
  return ${params.thresholded and "value > args.score_threshold || args.score_threshold == -INFINITY" or "true"};
}
% end)
