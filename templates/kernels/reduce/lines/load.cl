% -- Defines load_NAME: a vector at a flat index of that tensor, of which only `count` lanes may exist.
% -- The others repeat the last, since a branch would make each load wait for the one before.
% local each = {}
% for k = 0, lanes - 1 do each[k + 1] = ("args.%s.Load<%s>(i + min(%d, count - 1))"):format(name, scalar, k) end
% prelude(function()
KILN_INLINE fold_vector gather_${name}(KILN_PARAMS, int i, int count) {
  return (fold_vector)(${table.concat(each, ",\n      ")});
}

KILN_INLINE fold_vector load_${name}(KILN_PARAMS, int i, int count) {
  return args.aligned ? args.${name}.LoadAligned<${scalar}${lanes}>(i) : gather_${name}(KILN_ARGS, i, count);
}
% end)
