% -- A work-group takes every few rows. If it has `room` for the bins, it counts in local memory and then adds to the totals.
% local team, room, T = class.gpu and 128 or 1, params.room, args.src.element
% local function tally(index)
%   if not room then return ("atomic_inc(totals + %s)"):format(index) end
%   return (team > 1 and "atomic_inc(counts + %s)" or "counts[%s]++"):format(index)
% end
% prelude(function()
/* Negative where the value is not counted. */
% if T.float then
KILN_INLINE int bin_of(KILN_PARAMS, float v) {
  if (!(v >= args.low && (args.high == 0.0f ? v <= 1.0f : v < args.high))) return -1;
  return min((int)((v - args.low) * ${uniform("bins / max((high == 0 ? 1 : high) - low, 1e-30)")}), args.bins - 1);
}
% elseif params.packed then
KILN_INLINE int bin_of(KILN_PARAMS, int v) { return v; }
% else
KILN_INLINE int bin_of(KILN_PARAMS, int v) {
  const uint above = v - ${uniform("ceil(low)")}, span = ${uniform(("max((high == 0 ? %d : ceil(high)) - ceil(low), 0)"):format(1 << T.bits))};
  if (above >= span) return -1;
  if (${uniform("(65535 - low) * bins < 1 << 32")}) return above * args.bins / span;
  return min((int)((float)above * args.bins / span), args.bins - 1);
}
% end
% end)
__global int *totals = args.totals.GetPtr() + b * args.tallies;
% if room then
__local int counts[${room}];
for (int i = member; i < args.tallies; i += ${team}) counts[i] = 0;
barrier(CLK_LOCAL_MEM_FENCE);
% end
const int width = args.src.Width();
for (int y = part; y < args.src.Height(); y += get_num_groups(1)) {
% if params.packed then
%   local packed, channels = require("kernels.picture.packed"), known("src.channels")
%   local loads, elements = packed.load(args.src, "loaded", { x = "x", y = "y", z = "b" }, 16 * channels)
  for (int x = 16 * member; x + 16 <= width; x += ${16 * team}) {
    ${loads}
%   for i, element in ipairs(elements) do
    ${tally(("%d + (%s)"):format((i - 1) % channels * 256, element))};
%   end
  }
% end
  for (int x = ${params.packed and "(width & -16) + " or ""}member; x < width; x += ${team}) {
    const ${T.float and "float" or "int"}4 pixel = args.src.Read<${T.float and "float" or "int"}>(x, y, 0, b);
% for c = 0, 3 do
    const int bin${c} = ${c} < args.src.Channels() ? bin_of(KILN_ARGS, pixel.s${c}) : -1;
    if (bin${c} >= 0) ${tally(("%d * args.bins + bin%d"):format(c, c))};
% end
  }
}
% if room then
barrier(CLK_LOCAL_MEM_FENCE);
for (int i = member; i < args.tallies; i += ${team})
  if (counts[i]) atomic_add(totals + i, counts[i]);
% end
