% -- A bin's samples lie on an even lattice. Those more than a pixel outside the picture count as zeros, and are not
% -- visited, so a box of any size takes no longer than the picture does.
% prelude(function()
KILN_INLINE float4 largest(float4 so_far, bool first, float4 a, float4 b, float4 c, float4 d) {
  const float4 here = fmax(fmax(a, b), fmax(c, d));
  return first ? here : fmax(so_far, here);
}
% end)
% local each_slice = include("kernels/sample/block.cl")
const ${args.pictures.compute} picture = args.pictures.ReadPerChannel(0, 0, b, 0);
const int2 last = (int2)(args.src.Width(), args.src.Height()) - 1;
const float4 box = args.boxes.Read<float>(b, 0, 0, 0) * args.scale - (args.aligned ? 0.5f : 0.0f);
const float2 bins = (float2)(args.width, args.height), edge = convert_float2(last + 1);
const float2 size = args.aligned ? box.hi - box.lo : fmax(box.hi - box.lo, 1.0f), bin = size / bins;
/* A division that is slightly off must not add a sample. */
const float2 nearest = rint(bin), needed = nearest + select((float2)(0), (float2)(1), nearest * bins < size);
const float2 samples = args.samples > 0 ? (float2)(args.samples) : fmax(needed, 0.0f);
const float2 start = box.lo + (float2)(x, y) * bin, step = bin / fmax(samples, 1.0f);

float2 skipped = 0, visited = samples;
if (args.samples <= 0) {
  skipped = fmin(fmax(floor((-2 - start) / step), 0.0f), samples);
  visited = fmin(samples - skipped, 2 * edge + 8);
}
const int2 count = picture >= 0 && picture < args.src.Batch() ? convert_int2(visited) : (int2)(0);
int inside = 0;
for (int v = 0; v < count.y; v++) {
  for (int u = 0; u < count.x; u++) {
    float2 at = start + (skipped + (float2)(u, v) + 0.5f) * step;
    if (!(at.x >= -1 && at.y >= -1 && at.x <= edge.x && at.y <= edge.y)) continue;
    at = clamp(at, (float2)(0), edge - 1);
    const int2 low = convert_int2(at), high = min(low + 1, last);
    const float2 far = at - convert_float2(low), near = 1 - far;
% local corners = {}
% for k, corner in ipairs({ "near near low low", "far near high low", "near far low high", "far far high high" }) do
%   corners[k] = ("%s.x * %s.y * args.src.Read<float>(%s.x, %s.y, @s, (int)picture)"):format(corner:match("(%a+) (%a+) (%a+) (%a+)"))
% end
    if (args.mode == 0) {
%     each_slice("@sum += " .. table.concat(corners, " + "))
    } else {
%     each_slice("@sum = largest(@sum, inside == 0, " .. table.concat(corners, ", ") .. ")")
    }
    inside++;
  }
}
const float total = fmax(samples.x * samples.y, 1.0f);
% each_slice("args.dst.Write<float>(args.mode == 0 ? @sum / total : inside < total ? fmax(@sum, 0.0f) : @sum, x, y, @s, b)")
