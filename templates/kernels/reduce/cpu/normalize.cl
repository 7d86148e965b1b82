% -- Reads the work-item's rows again, and stores them normalised.
% local by_channel = params.affine == "channel"
% prelude(function()
% -- Gives each of the stacked rows the values of the first.
KILN_INLINE void restack(KILN_PARAMS, float *values) {
  for (int done = args.inner == 1 ? 16 : args.inner; done < args.pitch; done *= 2)
    for (int c = 0; c < done; c += 16) vstore16(vload16(0, values + c), 0, values + done + c);
}
% end)
float factors[${widest + 16}]${by_channel and (", scales[%d], biases[%d]"):format(widest + 16, widest + 16) or ""};
for (int c = 0; c < min(mine.columns, args.inner); c += 16) {
  vstore16(fold_factor(KILN_ARGS, get_state(&states, c)), 0, factors + c);
% for name, values in pairs(by_channel and { scale = "scales", bias = "biases" } or {}) do
  const float16 ${name} = args.${name}.Present() ? load_${name}(KILN_ARGS, mine.left + c) : ${name == "scale" and 1 or 0};
  vstore16(args.inner == 1 ? ${name}.s0 : ${name}, 0, ${values} + c);
% end
}
restack(KILN_ARGS, factors);
% for _, field in ipairs(fields) do
restack(KILN_ARGS, states.${field});
% end
% if by_channel then
restack(KILN_ARGS, scales), restack(KILN_ARGS, biases);
% end

% -- Several rows at a time share each state, and wait together for their pages.
for (int row = mine.first; row < mine.end; row += ${batch})
  for (int c = 0; c < mine.columns; c += 16) {
    const fold_state a = get_state(&states, c);
    const fold_vector factor = vload16(0, factors + c);
    const int end = min(min(row + ${batch}, mine.end) * args.pitch, args.size - mine.left);
#pragma nounroll
    for (int i = row * args.pitch + c; i < end; i += args.pitch) {
      FETCH(args.src.GetPtr() + mine.base + i + args.ahead), FETCH(args.dst.GetPtr() + mine.base + i + args.ahead);
      fold_vector x = fold_apply(a, factor, load_src(KILN_ARGS, mine.base + i));
% if by_channel then
      x = x * vload16(0, scales + c) + vload16(0, biases + c);
% elseif params.affine then
      if (args.scale.Present()) x *= load_scale(KILN_ARGS, i);
%   if params.biased then
      if (args.bias.Present()) x += load_bias(KILN_ARGS, i);
%   end
% end
      store_dst(KILN_ARGS, x, mine.base + i, min(mine.columns - c, args.size - mine.left - i));
    }
  }
