% -- Vectors of `lanes` elements at flat indices of contiguous tensors, of which only the first
% -- `count` may exist. GPUs need aligned vectors; a CPU loads them from anywhere.
% local flat = {}
% local suffix = aligned and "Aligned" or ""
% local whole = aligned and "args.aligned" or "count >= " .. lanes
% local declared = {}
% -- Code that loads from the tensor `name` as the type T.
% function flat.load(name, T, i, count)
%   if not declared[name] then
%     declared[name] = true
%     prelude(function()
${T}${lanes} load_${name}(KILN_PARAMS, int i, int count) {
  if (${whole}) return args.${name}.Load${suffix}<${T}${lanes}>(i);
  ${T} x[${lanes}];
  for (int k = 0; k < ${lanes}; k++) x[k] = k < count ? args.${name}.Load<${T}>(i + k) : 0;
  return vload${lanes}(0, x);
}
%     end)
%   end
%   return ("load_%s(KILN_ARGS, %s, %s)"):format(name, i, count)
% end
% local function link(T, variable, i, unit)
%   if args.dst.linked then
  const int w = (${i}) / args.dst.Channels(), h = w / args.dst.Width(), d = h / args.dst.Height();
  args.dst.Linking<${T}>(${variable}, w % args.dst.Width(), h % args.dst.Height(), d % args.dst.Depth(),
      (${i}) % args.dst.Channels() / ${unit}, d / args.dst.Depth());
%   end
% end
% -- Code that stores to `dst`. Call it once in a kernel.
% function flat.store(T, value, i, count)
%   local condition = "count >= " .. lanes
%   if aligned then
%     condition = condition .. " && args.aligned"
%   elseif args.dst.linked then
%     -- Linked code takes whole slices of one position.
%     condition = ("%s && i %% args.dst.Channels() %% 4 == 0 && i %% args.dst.Channels() + %d <= args.dst.Channels()"):format(condition, lanes)
%   end
%   prelude(function()
void store_dst(KILN_PARAMS, ${T}${lanes} value, int i, int count) {
  if (${condition}) {
%     link(T, "value", "i", 4)
    args.dst.Store${suffix}<${T}${lanes}>(value, i);
    return;
  }
  ${T} x[${lanes}];
  vstore${lanes}(value, 0, x);
  for (int k = 0; k < ${lanes}; k++) if (k < count) {
    ${T} element = x[k];
%     link(T, "element", "i + k", 1)
    args.dst.Store<${T}>(element, i + k);
  }
}
%   end)
%   return ("store_dst(KILN_ARGS, %s, %s, %s);"):format(value, i, count)
% end
% return flat
