% -- What a work-item does with `states`, those of all the rows of its strip.
% include("kernels/cpu/store.cl", { T = result, width = 16, bits = false })
% for _, name in ipairs({ params.affine and "scale", params.biased and "bias" }) do
%   include("kernels/cpu/load.cl", { name = name, T = "float", width = 16 })
% end
% -- Merges the rows that were stacked, half into half. One column needs no memory for the last rounds.
const int merged = args.inner == 1 ? 16 : args.inner;
for (int half_way = args.pitch / 2; half_way >= merged; half_way /= 2)
  for (int c = 0; c < half_way; c += 16)
    put_state(&states, c, fold_merge(get_state(&states, c), get_state(&states, half_way + c)));
if (args.inner == 1) put_state(&states, 0, fold_merge_lanes(get_state(&states, 0)));
% if normalizes then
%   include("kernels/reduce/cpu/normalize.cl")
% else
for (int c = 0, count = min(mine.columns, args.inner); c < count; c += 16) {
  ${result}16 value = convert_${result}16(fold_result(KILN_ARGS, get_state(&states, c)));
%   if file == "position" then
  if (args.stack > 1 && args.inner > 1) value /= args.inner;
%   end
  store_dst(KILN_ARGS, value, mine.matrix * args.inner + mine.left + c, count - c);
}
% end
