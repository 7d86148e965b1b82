% -- Defines load_NAME: a vector at a flat index of that tensor, of which only `count` lanes may exist.
% prelude(function()
fold_vector load_${name}(KILN_PARAMS, int i, int count) {
  if (args.aligned) return args.${name}.LoadAligned<${scalar}${lanes}>(i);
  ${scalar} x[${lanes}];
  for (int k = 0; k < ${lanes}; k++) x[k] = k < count ? args.${name}.Load<${scalar}>(i + k) : 0;
  return vload${lanes}(0, x);
}
% end)
