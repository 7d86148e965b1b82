% -- As affine.cl, from the map, or the two. `pixels` has code for the x and y of each, unless they are 16 in a row.
% local rows = require("kernels.filter.rows")
% local function lanes(name, channel)
%   local reads = {}
%   for k, at in ipairs(pixels) do reads[k] = ("args.%s.ReadPerChannel(%s, %d, min(b, args.map.Batch() - 1))"):format(name, at, channel) end
%   return ("(%s)(%s)"):format(F, table.concat(reads, ", "))
% end
% if pixels then
const ${F} from_x = ${lanes("map", 0)};
const ${F} from_y = args.map_y.Present() ? ${lanes("map_y", 0)} : ${lanes("map", 1)};
%   return
% end
const int in_map = ${rows.start(_ENV, "map", "y")} + x * args.map.Channels();
float16 from_x = args.map.Load<float16>(in_map), from_y;
if (args.map_y.Present()) {
  from_y = args.map_y.Load<float16>(${rows.start(_ENV, "map_y", "y")} + x);
} else {
  const float16 rest = args.map.Load<float16>(in_map + 16);
  from_y = (float16)(from_x.odd, rest.odd);
  from_x = (float16)(from_x.even, rest.even);
}
