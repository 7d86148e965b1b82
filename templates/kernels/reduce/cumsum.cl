% -- A work-item walks one line of slices, in any storage.
% local _, T = require("kernels.reduce.folds").get("sum", tostring(args.src.element), "library")
% local at = {}
% for axis, name in ipairs({ "x", "y", "z", "s", "b" }) do
%   at[axis] = ("args.walked == %d ? j : %s"):format(({ 1, 2, 3, 0, 4 })[axis], name)
% end
const int steps = args.walked ? args.n : args.src.Slices();
${T}4 total = 0;
for (int i = 0; i < steps; i++) {
  const int j = args.reverse ? steps - 1 - i : i;
  const int x0 = ${at[1]}, y0 = ${at[2]}, z0 = ${at[3]};
  const int s0 = ${at[4]}, b0 = ${at[5]};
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
