% -- Merges states over a team, whose members lie `args.across` apart in a work-group of `group`.
% prelude(function()
typedef struct {
% for _, field in ipairs(fields) do
  fold_${field == "at" and "index" or "vector"} ${field}[${group}];
% end
} team_memory;

KILN_INLINE void put_state(__local team_memory *shared, int i, fold_state a) {
% for _, field in ipairs(fields) do
  shared->${field}[i] = a.${field};
% end
}

KILN_INLINE fold_state get_state(__local team_memory *shared, int i) {
  return (fold_state){${(table.concat(fields, ", "):gsub("%a+", "shared->%0[i]"))}};
}

% -- Leaves the result with member 0. In each round an eighth of the members take in the others.
KILN_INLINE fold_state merge_team(KILN_PARAMS, fold_state a, int member, __local team_memory *shared) {
  const int id = get_local_id(0);
  for (int count = args.team; count > 1; count >>= 3) {
    const int kept = max(count >> 3, 1);
    if (member >= kept && member < count) put_state(shared, id, a);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = kept; member < kept && k < count; k += kept) a = fold_merge(a, get_state(shared, id + k * args.across));
  }
  return a;
}

% if normalizes then
% -- Gives every member the state of member 0.
KILN_INLINE fold_state spread_state(KILN_PARAMS, fold_state a, int member, __local team_memory *shared) {
  const int first = get_local_id(0) - member * args.across;
  if (member == 0) put_state(shared, first, a);
  barrier(CLK_LOCAL_MEM_FENCE);
  return get_state(shared, first);
}
% end
% end)
