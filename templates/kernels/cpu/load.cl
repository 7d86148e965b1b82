% -- Defines load_NAME: `width` elements from any flat index of that contiguous tensor, as T. Those past its
% -- end are zero.
% prelude(function()
${T}${width} load_${name}(KILN_PARAMS, int i) {
  const int left = ${uniform(name .. ".count")} - i;
  if (left >= ${width}) return args.${name}.Load<${T}${width}>(i);
  ${T} x[${width}];
#pragma nounroll
  for (int k = 0; k < ${width}; k++) x[k] = k < left ? args.${name}.Load<${T}>(i + k) : 0;
  return vload${width}(0, x);
}
% end)
