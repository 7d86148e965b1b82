% local items = include("kernels/reduce/window.cl")
% local slices = include("kernels/move/slices.cl", { T = "float" })
const int3 padded_end = size + ${items("pads", 0, "pads.length")};
float${slices.lanes} sum = 0.0f;
int taps = 0;
for (int kz = 0; kz < window.z; kz++) {
  const int z0 = z * stride.z + kz * dilation.z - pad_before.z;
  for (int ky = 0; ky < window.y; ky++) {
    const int y0 = y * stride.y + ky * dilation.y - pad_before.y;
    for (int kx = 0; kx < window.x; kx++) {
      const int x0 = x * stride.x + kx * dilation.x - pad_before.x;
      const bool inside = (uint)x0 < (uint)size.x && (uint)y0 < (uint)size.y && (uint)z0 < (uint)size.z;
      float${slices.lanes} value = 0.0f;
      if (inside) value = ${slices.read("x0, y0, z0, s, n")};
      sum += value;
% -- With ceil_mode a window may pass the padding too, and that part never counts.
      taps += args.count_include_pad ? x0 < padded_end.x && y0 < padded_end.y && z0 < padded_end.z : inside;
    }
  }
}
${slices.write("sum / (float)taps", "x, y, z, s, n")};
