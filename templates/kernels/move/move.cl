% -- The kernel of the ops that only move elements. A work-item fills one slice of dst. The op has defined
% --
% --   int find_source(KILN_PARAMS, move_place to, move_place *from)
% --
% -- which says where the element at `to` comes from. It returns 1 for src, or 0 for none: that gives zero,
% -- or `args.value` in an op that has the param `fills`. An op with the param `sources` counts those from 1.
% -- Where the op's `whole` holds, slices come from slices.
% local T = args.dst.linked and args.dst.compute.float and types.float or args.dst.compute
% local whole, sources = known("whole"), params.sources or { "src" }
% local slices = include("kernels/move/slices.cl", { T = T })
% include("kernels/move/row.cl", { out = args.dst })
% if not params.fills then
const ${T} fill = 0;
% elseif args.src.element.boolean then
const ${T} fill = args.value != 0;
% else
const ${T} fill = convert_${T}${T.float and "" or "_sat"}(args.value);
% end
${T}${slices.lanes} value = 0;
move_place from;
% if whole ~= 0 then
if (args.whole) {
  const int source = find_source(KILN_ARGS, (move_place){b, z, y, x, ${slices.lanes} * s}, &from);
  if (source == 0) value = fill;
%   for k, name in ipairs(sources) do
%     if known(name .. ".present") ~= 0 then
  else if (source <= ${k}) value = ${slices.read("from.x, from.y, from.z, from.c >> " .. (params.wide and 3 or 2) .. ", from.b", name)};
%     end
%   end
}
% end
% if whole == nil or whole == 0 then
if (!args.whole) {
#pragma unroll
  for (int c = 4 * s, lane = 0; lane < 4; lane++, c++) {
    ${T} element = 0;
    if (c < args.row_channels) {
      const int source = find_source(KILN_ARGS, (move_place){b, z, y, x, c}, &from);
      if (source == 0) element = fill;
%   for k, name in ipairs(sources) do
%     if known(name .. ".present") ~= 0 then
      else if (source <= ${k}) element = args.${name}.ReadPerChannel<${T}>(from.x, from.y, from.z, from.c, from.b);
%     end
%   end
    }
    value = (${T}4)(value.yzw, element);
  }
}
% end
${slices.write("value", "x, y, z, s, b")};
