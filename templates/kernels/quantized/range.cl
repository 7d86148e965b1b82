% -- Finds how far one part of src reaches below zero, and how far above. A GPU's group shares a part.
% if not args.src.element.float then return end
% local lanes, team = class.gpu and 4 or 16, range_team
% local F = "float" .. lanes
% prelude(function() include("kernels/quantized/place.cl", { name = "src", sizes = { "src.width", "src.height", "src.depth" } }) end)
const int part = worker / ${team}, member = worker % ${team};
const int first = part * args.range_length, end = first + min(args.range_length, ${uniform("src.count")} - first);
${F} low = 0, high = 0;
int rest = first;
if (${uniform(class.gpu and "src.contiguous && src.alignment >= 16" or "src.contiguous")}) {
  rest = max(first, end & ${-lanes});
#pragma unroll 4
  for (int i = first + member * ${lanes}; i < rest; i += ${team * lanes}) {
    const ${F} value = args.src.${class.gpu and "LoadAligned" or "Load"}<${F}>(i);
    low = value < low ? value : low, high = value > high ? value : high;
  }
}
float2 reach = 0;
for (int i = rest + member; i < end; i += ${team}) {
  const int row = i / args.src.Channels();
  const int4 p = src_place(KILN_ARGS, row);
  const float value = args.src.ReadPerChannel<float>(p.x, p.y, p.z, i - row * args.src.Channels(), p.w);
  reach = fmax(reach, (float2)(-value, value));
}
% for lane = 0, lanes - 1 do
reach = fmax(reach, (float2)(-low.s${("%x"):format(lane)}, high.s${("%x"):format(lane)}));
% end
% if team > 1 then
__local float2 reaches[${team}];
reaches[member] = reach;
#pragma unroll
for (int left = ${team // 4}; left > 0; left /= 4) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member < left) {
    reach = fmax(fmax(reach, reaches[member + left]), fmax(reaches[member + 2 * left], reaches[member + 3 * left]));
    reaches[member] = reach;
  }
}
% end
if (member == 0) args.ranges.StoreAligned<float2>(reach, 2 * part);
