% -- Defines load_NAME: `width` elements from any flat index of that contiguous tensor, as T. Those past its
% -- end are zero.
% prelude(function()
__attribute__((cold, noinline)) void load_last_${name}(KILN_PARAMS, int i, ${T} *x) {
  for (int k = 0; k < ${width}; k++) x[k] = k < ${uniform(name .. ".count")} - i ? args.${name}.Load<${T}>(i + k) : 0;
}

KILN_INLINE ${T}${width} load_${name}(KILN_PARAMS, int i) {
  if (i <= ${uniform(name .. ".count - " .. width)}) return args.${name}.Load<${T}${width}>(i);
  ${T} x[${width}];
  load_last_${name}(KILN_ARGS, i, x);
  return vload${width}(0, x);
}
% end)
