% -- NaN beats any number, as in NumPy.
% include("kernels/reduce/window.cl")
% local T, lowest = args.src.element.float and "float" or "int", args.src.element.min
% local slices = include("kernels/move/slices.cl", { T = T })
% local V = T .. slices.lanes
${V} best = (${V})(${lowest});
for (int kz = 0; kz < window.z; kz++) {
  const int z0 = z * stride.z + kz * dilation.z - pad_before.z;
  for (int ky = 0; ky < window.y; ky++) {
    const int y0 = y * stride.y + ky * dilation.y - pad_before.y;
% if class.gpu then
%   -- A window is seldom wider than 3, so unrolling further only costs registers.
#pragma unroll 2
% end
    for (int kx = 0; kx < window.x; kx++) {
      const int x0 = x * stride.x + kx * dilation.x - pad_before.x;
      ${V} value = (${V})(${lowest});
      if ((uint)x0 < (uint)size.x && (uint)y0 < (uint)size.y && (uint)z0 < (uint)size.z)
        value = ${slices.read("x0, y0, z0, s, n")};
% if T == "float" then
      best = value > best || isnan(value) ? value : best;
% else
      best = value > best ? value : best;
% end
    }
  }
}
${slices.write("best", "x, y, z, s, n")};
