% -- Axes that are not pooled, the batch among them, have a window of one element.
% local F, T = require("kernels.reduce.folds").get(fold, tostring(args.src.element), "library")
% local field = F.fields[1]
% local AXES = { "x", "y", "z" }
% local function item(list, axis, fallback, shift)
%   local format = "%s.length && kernel.length >= %d ? %s[%s - %d] : %d"
%   return format:format(list, axis, list, shift or "kernel.length", axis, fallback)
% end
% if args.dst.storage == "dense" then
const int s = column % args.dst.Slices(), x = column / args.dst.Slices();
% else
const int x = column % args.dst.Width(), s = column / args.dst.Width();
% end
struct { ${T}4 ${field.name}; } a = {(${T}4)(${field.empty})}, b;
% if fold == "sum" then
int taps = 0;
% end
% local inside, counted = {}, {}
% for axis = 3, 1, -1 do
%   local name, size = AXES[axis], ("src.shape[%d]"):format(-1 - axis)
%   local pad = uniform(item("pads", axis, 0))
for (int k${name} = 0; k${name} < ${uniform(item("kernel", axis, 1))}; k${name}++) {
  const int ${name}0 = ${name} * ${uniform(item("strides", axis, 1))} + k${name} * ${uniform(item("dilations", axis, 1))} - ${pad};
%   inside[axis] = ("(uint)%s0 < (uint)%s"):format(name, uniform(size))
%   if fold == "sum" then
%     -- With ceil_mode a window may pass the padding too, and that part never counts.
%     counted[axis] = ("%s0 < %s"):format(name, uniform(("%s + (%s)"):format(size, item("pads", axis, 0, "pads.length"))))
%   end
% end
  const bool inside = ${table.concat(inside, " && ")};
  b.${field.name} = (${T}4)(${field.empty});
  if (inside) b.${field.name} = args.src.Read<${T}>(x0, y0, z0, s, n);
  ${F.merge}
% if fold == "sum" then
  taps += args.count_include_pad ? ${table.concat(counted, " && ")} : inside;
% end
}}}
args.dst.Write<${T}>(${F.result}${fold == "sum" and " / (float)taps" or ""}, x, y, z, s, n);
