% -- Writes what the sorted entries stand for.
% local held = include("kernels/sort/entry.cl")
% local function start(name)
%   include("kernels/line_start.cl", { name = name .. "_start", over = "src", last = -1, stride = name .. ".strides[@]" })
%   return ("%s_start(KILN_ARGS, line) + %s * %s"):format(name, name == "src" and "position" or "place", uniform(name .. ".strides[along]"))
% end
const int line = item / args.k, place = item % args.k;
const int position = ${held.read("(args.result + line) * args.parts * args.run + place")}.x;
args.dst.Store<${args.dst.element}>(position, ${start("dst")});
% if known("with_values") ~= 0 then
%   local T = args.src.element.float and "float" or args.src.element
%   local from, to = start("src"), start("values")
if (args.with_values) args.values.Store<${T}>(args.src.Load<${T}>(${from}), ${to});
% end
