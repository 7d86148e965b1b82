% -- As shaped.cl, for planes.cl.
% for r = 0, stack - 1 do
float ${each(("best%d_# = (float)%s"):format(r, fold.empty), ", ")};
% end
for (int dy = 0; dy < args.window_y; dy++)
  for (int dx = 0; dx < args.window_x; dx++) {
    if (!args.element.ReadPerChannel(dy, 0, dx, 0)) continue;
% for r = 0, stack - 1 do
%   for c = 1, channels do
    best${r}_${c} = f${params.fold}(best${r}_${c}, ${read(c, "dx - args.window_x / 2", "dy - args.window_y / 2 + " .. r)});
%   end
% end
  }
% return function(r, c) return ("best%d_%d"):format(r, c) end
