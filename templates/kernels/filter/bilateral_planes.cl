% -- The bilateral filter, as a window for planes.cl.
% for r = 0, stack - 1 do
${F} total${r} = 0;
%   for c = 1, channels do
${F} centre${r}_${c} = ${read(c, 0, r)}, sum${r}_${c} = 0;
%   end
% end
for (int dy = -args.radius; dy <= args.radius; dy++) {
  const int reach = (int)native_sqrt(args.radius * args.radius - dy * dy + 0.5f);
  for (int dx = -reach; dx <= reach; dx++) {
    const float away = (dx * dx + dy * dy) * args.space_scale;
% for r = 0, stack - 1 do
    {
%   for c = 1, channels do
      const ${F} found${c} = ${read(c, "dx", "dy + " .. r)};
%   end
      const ${F} unlike = (${each(("fabs(found# - centre%d_#)"):format(r), " + ")}) * args.color_scale;
%   if lanes > 1 then
      const ${F} share = ${require("kernels.math").exp_negative(F)}((away - unlike * unlike) * M_LN2_F);
%   else
      const ${F} share = ${require("kernels.math").quickest("exp2", args.src.element)}(away - unlike * unlike);
%   end
      ${each(("sum%d_# += share * found#"):format(r), ", ")};
      total${r} += share;
    }
% end
  }
}
% return function(r, c) return ("sum%d_%d * (1 / total%d)"):format(r, c, r) end
