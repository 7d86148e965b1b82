% -- Reads the work-item's rows again, and stores them normalised.
% local by_channel = params.affine == "channel"
% prelude(function()
% -- Gives each of the stacked rows the values of the first.
__attribute__((noinline)) void restack(float *values, int done, int pitch) {
  for (; done < pitch; done *= 2)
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
if (merged < args.pitch) {
  restack(factors, merged, args.pitch);
% for _, field in ipairs(fields) do
  restack(states.${field}, merged, args.pitch);
% end
% if by_channel then
  restack(scales, merged, args.pitch), restack(biases, merged, args.pitch);
% end
}

% local function normalize(x, store)
      FETCH(args.src.GetPtr() + args.near + at), FETCH(args.dst.GetPtr() + args.near + at);
      fold_vector x = fold_apply(a, factor, ${x});
%   if by_channel then
      x = x * vload16(0, scales + c) + vload16(0, biases + c);
%   elseif params.affine then
      if (args.scale.Present()) x *= load_scale(KILN_ARGS, at - mine.base);
%     if params.biased then
      if (args.bias.Present()) x += load_bias(KILN_ARGS, at - mine.base);
%     end
%   end
      store_dst(KILN_ARGS, x, at, ${store});
% end
% -- Several rows at a time share each state, and wait together for their pages.
for (int row = mine.first; row < mine.end; row += ${span}) {
  const int end = min(min(row + ${span}, mine.end) * args.pitch, args.size - mine.left);
  int c = 0;
% if file == "softmax" and not args.dst.linked then
%   -- Two of `exp` for each element leave no time to check bounds.
  for (; row + ${span} <= min(mine.end, args.whole_rows) && c + 16 <= mine.columns; c += 16) {
    const fold_state a = get_state(&states, c);
    const fold_vector factor = vload16(0, factors + c);
#pragma nounroll
    for (long k = 0, at = mine.base + row * args.pitch + c; k < ${span}; k++, at += args.pitch) {
%   normalize("args.src.Load<float16>(at)", 16)
    }
  }
% end
  for (; c < mine.columns; c += 16) {
    const fold_state a = get_state(&states, c);
    const fold_vector factor = vload16(0, factors + c);
#pragma nounroll
    for (int i = row * args.pitch + c; i < end; i += args.pitch) {
      const int at = mine.base + i;
% normalize("load_src(KILN_ARGS, at)", "min(mine.columns - c, args.size - mine.left - i)")
    }
  }
}
