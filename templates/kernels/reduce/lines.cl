% -- Folds the middle axis of a contiguous [outer, n, inner] tensor, in vectors of `lanes`. These lie
% -- along the line if `rows`; otherwise each lane has a line of its own, and `across` neighbouring
% -- work-items take neighbouring vectors. A `team` shares each line, or each of its `parts`.
% --
% -- `stage` is one of:
% --   whole    a team folds a line and finishes it
% --   gather   a team folds a part, and leaves its state in `partials`
% --   finish   a team merges those states and finishes
% local F = include("kernels/reduce/state.cl", { width = lanes, arithmetic = needs("ptx") and "native" or group == 1 and "vector" or "library" })
% local flat = include("kernels/reduce/flat.cl", { aligned = group > 1 })
% if F.scalar ~= "float" and (needs("ptx") or needs("subgroups") or stage ~= "whole" or group == 1) then
%   unsupported("integers take the portable forms")
% end
% local rows = known("rows")
% local function by_form(along, beside)
%   if rows then return rows ~= 0 and along or beside end
%   return ("(args.rows ? %s : %s)"):format(along, beside)
% end
% local merge_team = function() end
% if group > 1 then
%   merge_team = include("kernels/reduce/team.cl", { F = F, uniform_lanes = rows == 1 })
% end
% local parted = stage ~= "whole" and not (stage == "finish" and F.result)
% -- A second pass starts where the first ended, since that is what the cache still holds.
% local backward = stage == "finish" and F.apply and group > 1
% if group == 1 then
int rest = item;
% else
int rest = ${backward and "(get_num_groups(0) - 1 - item / " .. group .. ")" or "item / " .. group} * ${group} + id;
% end
const int side = rest % args.across, member = (rest /= args.across) % args.team;
rest /= args.team;
% if parted then
const int part = rest % args.parts;
rest /= args.parts;
% end
const int row = rest / args.blocks, column = (rest % args.blocks * args.across + side) * ${lanes};
const bool active = row < args.outer && column < args.inner;
% if stage ~= "finish" or F.apply then
const int base = active ? row * args.n * args.inner + column : 0;
const int first = ${parted and "part * args.chunk + " or ""}member;
const int end = active ? ${parted and "min(args.steps, (part + 1) * args.chunk)" or "args.steps"} : 0;
fold_vector batch[${batch}];
% end
% local address = "base + j * " .. by_form(lanes, "args.inner")
% local count = by_form("args.n - j * " .. lanes, "args.inner - column")
% local function each_of_batch()
#pragma unroll
for (int k = 0, j = start; k < ${batch}; k++, j += args.team) if (j < end)
% end
% -- A batch is loaded before any of it is used, to keep several loads in flight.
% local function each_batch(load)
%   if params.held then
{
const int start = first;
%   elseif backward then
const int stride = ${batch} * args.team;
for (int start = first + (end - 1 - first) / stride * stride; start >= first; start -= stride) {
%   else
for (int start = first; start < end; start += ${batch} * args.team) {
%   end
%   if load then
%     each_of_batch()
  batch[k] = ${flat.load("src", F.scalar, address, count)};
%   end
%   each_of_batch()
% end
% if stage == "finish" or group > 1 then
fold_state a = FOLD_EMPTY;
% else
%   F.begin_run()
% end
% if stage ~= "finish" then
%   each_batch(true)
{
  ${F.add("batch[k]", count, "j", "args.rows")}
%   if group == 1 then F.continue_run("j") end
}
}
%   if group == 1 then F.end_run() end
%   if rows ~= 0 then
if (args.rows) {
%     F.merge_lanes()
%     for _, field in ipairs(rows == 1 and F.fields or {}) do
  a.${field.name} = a.${field.name}.s0;
%     end
}
%   end
%   merge_team()
% end
% if stage ~= "whole" then
%   local const = stage == "finish" and "const " or ""
${const}__global fold_state *partials = (${const}__global fold_state *)args.partials.GetPtr() + rest * args.parts * args.across + side;
%   if stage == "gather" then
if (member == 0 && active) partials[part * args.across] = a;
%   else
for (int p = member; active && p < args.parts; p += args.team) a = fold_merge(a, partials[p * args.across]);
%     merge_team()
%   end
% end
% if stage ~= "gather" and F.result then
%   local out = args.dst.element == args.src.element and F.scalar or tostring(args.dst.element)
if (member == 0 && active)
  ${flat.store(out, ("convert_%s%d(%s)"):format(out, lanes, F.result), "row * args.inner + column", "args.inner - column")}
% elseif stage ~= "gather" then
${F.prepare}
%   each_batch(not params.held)
{
  fold_vector x = batch[k];
  x = ${F.apply};
%   F.affine(function(name) return flat.load(name, "float", by_form("j * " .. lanes, "column"), count) end)
  ${flat.store("float", "x", address, count)}
}
}
% end
