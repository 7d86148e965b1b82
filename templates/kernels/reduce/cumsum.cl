% -- A work-item walks one line of slices, in any storage. `args.walked` counts its axis from the last.
% local T = args.src.element.float and "float" or args.src.element
const int steps = args.walked ? args.n : args.src.Slices();
${T}4 total = 0;
for (int i = 0; i < steps; i++) {
  const int j = args.reverse ? steps - 1 - i : i;
  const int x0 = args.walked == 1 ? j : x, y0 = args.walked == 2 ? j : y, z0 = args.walked == 3 ? j : z;
  const int s0 = args.walked == 0 ? j : s, b0 = args.walked == 4 ? j : b;
  ${T}4 v = args.src.Read<${T}>(x0, y0, z0, s0, b0), before = total;
  if (args.walked) {
    total = v += before;
  } else {
    if (args.reverse) v = v.wzyx;
    v.x += total.x, v.y += v.x, v.z += v.y, v.w += v.z;
    before = (${T}4)(total.x, v.xyz), total = v.w;
    if (args.reverse) v = v.wzyx, before = before.wzyx;
  }
  args.dst.Write<${T}>(args.exclusive ? before : v, x0, y0, z0, s0, b0);
}
