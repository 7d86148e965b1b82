% -- The bilateral filter of any radius, straight from src.
% include("kernels/filter/border.cl")
% local fold = include("kernels/filter/fold.cl")
const float4 centre = args.src.Read<float>(x, y, 0, b);
float4 sum = 0;
float total = 0;
for (int dy = -args.radius; dy <= args.radius; dy++) {
  const int row = bordered(y + dy, args.src.Height(), args.border);
  for (int dx = -args.radius; dx <= args.radius; dx++) {
    const int away = dx * dx + dy * dy;
    if (away > args.radius * args.radius) continue;
    const float4 found = args.src.ReadOrZero<float>(bordered(x + dx, args.src.Width(), args.border), row, 0, b);
    const float unlike = dot(fabs(found - centre), (float4)(1)) * args.color_scale;
    const float share = ${require("kernels.math").quickest("exp2", args.src.element)}(away * args.space_scale - unlike * unlike);
    sum += share * found;
    total += share;
  }
}
args.dst.Write<${fold.OUT}>(${fold.result("sum / total", 4)}, x, y, 0, b);
