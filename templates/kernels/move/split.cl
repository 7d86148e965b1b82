% -- A work-item fills one slice of the output `part`. The grid covers the longest of them.
% local axes = include("kernels/move/place.cl")
% include("kernels/move/along.cl")
% include("kernels/move/row.cl", { out = args.dst0 })
% local T = args.dst0.linked and args.dst0.compute.float and types.float or args.dst0.compute
% local parts = known("sizes.length") or 8
int start = 0, end = ${uniform("sizes[0]")};
% for k = 1, parts - 1 do
if (part >= ${k}) start = end, end += ${uniform(("sizes.length > %d ? sizes[%d] : 0"):format(k, k))};
% end
move_place from = {b, z, y, x, 4 * s};
% for axis, name in pairs(axes.names) do
if (args.along == ${axis}) from.${name} += start;
% end
if (position_along(from, args.along, -1) >= end) return;

${T}4 value = 0;
if (args.whole) {
  value = args.src.Read<${T}>(from.x, from.y, from.z, from.c >> 2, from.b);
} else {
% -- The parts are runs of channels.
#pragma unroll
  for (int c = from.c, lane = 0; lane < 4; lane++, c++) {
    ${T} element = 0;
    if (c < end) element = args.src.ReadPerChannel<${T}>(from.x, from.y, from.z, c, from.b);
    value = (${T}4)(value.yzw, element);
  }
}
% for k = 0, parts - 1 do
if (part == ${k}) args.dst${k}.Write(value, x, y, z, s, b);
% end
