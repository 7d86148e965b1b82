% -- Returns a macro that merges the state `a` over a team, and leaves the result with every member.
% -- A team's members are `args.across` apart in the work-group. If `uniform_lanes`, the lanes of
% -- `a` are all alike, and only one is exchanged.
% local suffix, lane = uniform_lanes and "" or lanes, uniform_lanes and ".s0" or ""
const int id = get_local_id(0);
% for _, field in ipairs(F.fields) do
__local ${F.type_of(field)}${suffix} shared_${field.name}[${group}];
% end
% if needs("ptx") then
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
const int subgroup = get_max_sub_group_size();
if (args.team % subgroup == 0) {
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
