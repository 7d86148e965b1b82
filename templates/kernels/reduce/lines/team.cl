% -- Returns a macro that merges the state `a` over a team, and leaves the result with every member.
% -- Declares `id`, a work-item's place in its group. A team's members are `args.across` apart. If `uniform_lanes`, the lanes of
% -- `a` are all alike, and only one is exchanged.
% local suffix, lane = uniform_lanes and "" or lanes, uniform_lanes and ".s0" or ""
% if needs("subgroups") then
%   -- Which work-items make up a sub-group is the driver's choice, so places follow the sub-groups.
%   -- That takes sub-groups of one size; any others are not used.
const int subgroup = get_max_sub_group_size();
const bool even = get_num_sub_groups() * subgroup == ${group};
const int id = even ? get_sub_group_id() * subgroup + get_sub_group_local_id() : get_local_id(0);
% else
const int id = get_local_id(0);
% end
% for _, field in ipairs(F.fields) do
__local ${F.type_of(field)}${suffix} shared_${field.name}[${group}];
% end
% if needs("ptx") then
%   -- PTX does promise that a warp is 32 consecutive work-items.
%   prelude(function()
int exchange(int value, int distance) {
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(distance));
  return value;
}
%   end)
% end
% return function()
{
int distance = args.across;
%   if needs("ptx") then
for (; distance < min(args.across * args.team, 32); distance *= 2) {
  fold_state b;
%     for _, field in ipairs(F.fields) do
%       for k = 0, uniform_lanes and 0 or lanes - 1 do
  b.${field.name}${uniform_lanes and "" or ".s" .. k} = as_${F.type_of(field)}(exchange(as_int(a.${field.name}.s${k}), distance));
%       end
%     end
  a = fold_merge(a, b);
}
%   elseif needs("subgroups") then
if (even && args.team % subgroup == 0) {
  ${F.subgroup}
  distance = subgroup;
}
%   end
for (; distance < args.across * args.team; distance *= 2) {
  fold_state b;
%   for _, field in ipairs(F.fields) do
  shared_${field.name}[id] = a.${field.name}${lane};
%   end
  barrier(CLK_LOCAL_MEM_FENCE);
%   for _, field in ipairs(F.fields) do
  b.${field.name} = shared_${field.name}[id ^ distance];
%   end
  barrier(CLK_LOCAL_MEM_FENCE);
  a = fold_merge(a, b);
}
}
% end
