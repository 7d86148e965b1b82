% -- The window of a pool, and the place x, y, z, s, n in dst that this work-item fills. An axis that is
% -- not pooled, the batch among them, has a window of one element.
% --
% -- Each of these is (x, y, z). `list` gives its last items, or those that end at `stop`.
% local function items(list, missing, stop)
%   local function item(axis)
%     local form = "%s.length && kernel.length >= %d ? %s[%s - %d] : %d"
%     return uniform(form:format(list, axis, list, stop or "kernel.length", axis, missing))
%   end
%   return ("(int3)(%s, %s, %s)"):format(item(1), item(2), item(3))
% end
const int3 window = ${items("kernel", 1)}, stride = ${items("strides", 1)};
const int3 dilation = ${items("dilations", 1)}, pad_before = ${items("pads", 0)};
const int3 size = (int3)(args.src.Width(), args.src.Height(), args.src.Depth());

% -- Neighbouring work-items take neighbouring memory.
% if args.dst.storage == "dense" then
const int s = column % args.row_slices, x = column / args.row_slices;
% else
const int x = column % args.dst.Width(), s = column / args.dst.Width();
% end
% return items
