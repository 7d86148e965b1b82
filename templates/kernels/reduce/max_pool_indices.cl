% -- Finds the element that max_pool.cl gives. Below rank 5 the batch lies on y or z, where it takes no step.
% include("kernels/reduce/window.cl")
% local T = args.src.element.float and "float" or "int"
% local function step(axis)
%   local others = "product(k, kernel.length, (column_major ? k > %d : k < %d) ? src.shape[-2 - k] : 1)"
%   return uniform(("kernel.length > %d ? " .. others .. " : 0"):format(axis, axis, axis))
% end
${T}4 best = 0;
int4 found = -1;
for (int kz = 0; kz < window.z; kz++) {
  for (int ky = 0; ky < window.y; ky++) {
    for (int kx = 0; kx < window.x; kx++) {
      const int3 at = (int3)(x, y, z) * stride + (int3)(kx, ky, kz) * dilation - pad_before;
      if (any(at < 0 || at >= size)) continue;
      const ${T}4 value = args.src.Read<${T}>(at.x, at.y, at.z, s, n);
      const int4 better = found < 0 || value > best${T == "float" and " || (isnan(value) && !isnan(best))" or ""};
      best = select(best, value, better);
      found = select(found, (int4)(at.x * ${step(0)} + at.y * ${step(1)} + at.z * ${step(2)}), better);
    }
  }
}
const int picture = args.pooled_axes == 1 ? y : args.pooled_axes == 2 ? z : n;
const int4 plane = picture * args.src.Channels() + min(4 * s + (int4)(0, 1, 2, 3), args.src.Channels() - 1);
if (args.among_planes) found = select(found + plane * args.plane_size, found, found < 0);
args.dst.Write<int>(found, x, y, z, s, n);
