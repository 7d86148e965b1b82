% -- Merges states of single numbers over a team of neighbours, in a work-group of `group`.
% prelude(function()
typedef struct {
% for _, field in ipairs(fields) do
  ${field == "at" and index or scalar} ${field}[${group}];
% end
} team_memory;

% if needs("subgroups") then
% -- Which work-items make up a sub-group is the driver's choice, so places follow the sub-groups.
% -- That takes sub-groups of one size; any others are not used.
KILN_INLINE bool even_subgroups(void) { return get_num_sub_groups() * get_max_sub_group_size() == ${group}; }
KILN_INLINE int place_in_group(void) {
  return even_subgroups() ? get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id() : get_local_id(0);
}
% else
KILN_INLINE int place_in_group(void) { return get_local_id(0); }
% end

% if needs("ptx") then
% -- PTX does promise that a warp is 32 consecutive work-items.
int exchange(int value, int distance) {
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(distance));
  return value;
}
% end

% -- Leaves the result with every member. Each round pairs members that are twice as far apart.
KILN_INLINE fold_state merge_team(KILN_PARAMS, fold_state a, int id, __local team_memory *shared) {
  fold_state b;
  int distance = 1;
% if needs("ptx") then
  for (; distance < min(args.team, 32); distance *= 2) {
%   for _, field in ipairs(fields) do
    b.${field} = as_${field == "at" and index or scalar}(exchange(as_int(a.${field}), distance));
%   end
    a = fold_merge(a, b);
  }
% elseif needs("subgroups") then
  if (even_subgroups() && args.team % (int)get_max_sub_group_size() == 0) {
    a = fold_merge_subgroup(a);
    distance = get_max_sub_group_size();
  }
% end
  for (; distance < args.team; distance *= 2) {
% for _, field in ipairs(fields) do
    shared->${field}[id] = a.${field};
% end
    barrier(CLK_LOCAL_MEM_FENCE);
% for _, field in ipairs(fields) do
    b.${field} = shared->${field}[id ^ distance];
% end
    barrier(CLK_LOCAL_MEM_FENCE);
    a = fold_merge(a, b);
  }
  return a;
}
% end)
