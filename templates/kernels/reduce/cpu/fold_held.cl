% -- Defines fold_held, for `count` vectors that lie `stride` apart in private memory. Having them all at
% -- hand, softmax takes one exp for each element, and the variance needs no running correction.
% --
% -- Memory would be idle meanwhile, so each step fetches a line of what comes next: from `next` on, `apart`
% -- from each other. With `along`, all lanes lie on the one line, and only `last` of the last vector's exist.
% prelude(function()
% if normalizes then
KILN_INLINE fold_vector over_lanes(fold_vector x, bool along, bool largest) {
  if (!along) return x;
%   for _, n in ipairs({ 8, 4, 2, "" }) do
%     local from = n == 8 and "x" or "x" .. (n == "" and 2 or 2 * n)
  const float${n} x${n == "" and 1 or n} = !largest ? ${from}.lo + ${from}.hi : ${from}.lo > ${from}.hi ? ${from}.lo : ${from}.hi;
%   end
  return x1;
}

% end
KILN_INLINE fold_state fold_held(KILN_PARAMS, fold_vector *x, int count, int stride, bool along, int last, int next, int apart) {
  const int end = count * stride;
  fold_state a = FOLD_EMPTY;
% if normalizes then
#define FETCH_NEXT (FETCH(args.src.GetPtr() + next), FETCH(args.dst.GetPtr() + next), next += apart)
#define PAD(with) if (along) x[end - 1] = LANE_NUMBERS < last ? x[end - 1] : (with)
% end
% if file == "softmax" then
  PAD(-INFINITY);
  for (int j = 0; j < end; j += stride) a.top = x[j] > a.top ? x[j] : a.top;
  a.top = over_lanes(a.top, along, true);
  for (int j = 0; j < end; j += stride, FETCH_NEXT) {
    const fold_vector power = fold_exp(x[j] - a.top);
    a.sum += power;
%   if fold == "softmax" then
    x[j] = power;
%   end
  }
  a.sum = over_lanes(a.sum, along, false);
% elseif file == "moments" then
  const fold_vector pivot = along ? x[0].s0 : x[0];
  PAD(pivot);
  for (int j = 0; j < end; j += stride) a.mean += x[j] - pivot;
  a.mean = pivot + over_lanes(a.mean, along, false) / (float)args.n;
  PAD(a.mean);
  for (int j = 0; j < end; j += stride, FETCH_NEXT) a.squares += (x[j] - a.mean) * (x[j] - a.mean);
  a.squares = over_lanes(a.squares, along, false);
% elseif file == "squares" then
  PAD(0.0f);
  for (int j = 0; j < end; j += stride, FETCH_NEXT) a.sum += x[j] * x[j];
  a.sum = over_lanes(a.sum, along, false);
% elseif file == "position" then
  for (int j = 0; j < end; j += stride) {
    a.best = x[j] ${fold == "argmax" and ">" or "<"} a.best ? x[j] : a.best;
    a.best = isnan(x[j]) ? x[j] : a.best;
  }
  for (int k = 0; k < count; k++) {
    const int j = args.last_index ? k : count - 1 - k;
    a.at = x[j * stride] == a.best ? j : a.at;
    a.at = isnan(x[j * stride]) ? j : a.at;
  }
% else
  for (int j = 0; j < count; j++) a = fold_merge(a, FOLD_AT(x[j * stride], j));
% end
  return a;
}
% if normalizes then

KILN_INLINE fold_vector apply_held(fold_state a, fold_vector factor, fold_vector x) {
  return ${fold == "softmax" and "x * factor" or "fold_apply(a, factor, x)"};
}
% end
% end)
