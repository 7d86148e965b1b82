% -- sum and mean.
typedef struct { fold_vector sum; } fold_state;
#define FOLD_EMPTY (fold_state){(fold_vector)(0)}
#define FOLD_SINGLE(x) (fold_state){x}

fold_state fold_merge(fold_state a, fold_state b) {
  a.sum += b.sum;
  return a;
}

% if needs("subgroups") then
KILN_INLINE fold_state fold_merge_subgroup(fold_state a) {
  a.sum = sub_group_reduce_add(a.sum);
  return a;
}
% end

KILN_INLINE fold_vector fold_result(KILN_PARAMS, fold_state a) {
% if fold == "sum" then
  return a.sum;
% elseif scalar.float then
  return a.sum / (float)args.n;
% else
  return a.sum / max(args.n, 1);
% end
}
