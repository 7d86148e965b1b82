% -- The kernel of every op that only moves elements. A work-item fills one slice of the output.
% --
% -- `fetch(read, axes, T)` emits code that assigns `v`, the value at b, z, y, x and channel c. That
% -- starts as a zero of T. `read(NAME)` is the tensor's value at from_b, from_z, from_y, from_x and from_c.
% -- Where the op's `whole` holds, slices come from slices, so `v` is a vector and is fetched once.
% -- An op with several outputs has no `dst`, and gives `store(axes)` to write `value` at slice s.
% local axes = require("kernels.move.axes")
% local several = params.several_outputs
% local out = several and args.dst0 or args.dst
% local T = out.linked and out.compute.float and types.float or out.compute
% local function reader(selector, last)
%   return function(name)
%     return ("args.%s.%s<%s>(from_x, from_y, from_z, %s, from_b)"):format(name, selector, T, last)
%   end
% end
% include("kernels/move/row.cl", { out = out })
${T:vector(4)} value = 0;
% local whole = known("whole")
% if whole ~= 0 then
${whole and "" or "if (args.whole) "}{
  const int c = 4 * s;
  ${T:vector(4)} v = 0;
%   fetch(reader("Read", "from_c >> 2"), axes, T)
  value = v;
}${whole and "" or " else"}
% end
% if whole == nil or whole == 0 then
#pragma unroll
for (int c = 4 * s, lane = 0; lane < 4; lane++, c++) {
  ${T} v = 0;
  if (c < args.row_channels) {
%   fetch(reader("ReadPerChannel", "from_c"), axes, T)
  }
  value = (${T:vector(4)})(value.yzw, v);
}
% end
% if several then
%   store(axes)
% else
args.dst.Write<${T}>(value, x, y, z, s, b);
% end
