% -- A small window, on packed rows. A work-item goes down a strip that is `run` elements wide, and loads each row `early`, while
% -- it works on the one before. The template `down` declares what it keeps of earlier rows, which stays in registers.
% -- That returns a macro, which sets `total` from a vector for each column of the window.
% local rows, index = require("kernels.filter.rows"), require("kernels.tiled.index")
% if not rows.takes_runs(args.dst) then unsupported("the linked code needs whole pixels") end
% local fold = include("kernels/filter/fold.cl")
% local run, radius = known("run"), taps // 2
% local core = include(needs("ptx") and "kernels/filter/strip_ptx.cl" or "kernels/filter/strip_core.cl", { fold = fold, run = run })
% local V, halo = fold.W:vector(core.lanes), radius * channels
const int level = ${index.quotient(_ENV, "item", "runs")}, i = (item - level * args.runs) * ${run};
const int top = level * args.band, end = min(top + args.band, args.dst.Height());
% local load = include("kernels/filter/strip_load.cl", { run = run, halo = halo, outside = fold.outside })
% local early = class.local_memory -- A phone lacks the registers.
% if early then load.fetch("top - " .. radius) end
% -- The second cache is asked for rows a little earlier still. To ask for the whole strip at once would hold up its first rows.
% local function ask_for(y)
%   if not needs("ptx") then return end
%   local row = ("clamp(%s, 0, min(end + %d, args.src.Height()) - 1)"):format(y, radius)
__asm__ volatile("prefetch.global.L2 [%0];" : : "l"(args.src.GetPtr() + (${rows.start(_ENV, "src", row)} + i)));
% end
% for k = 1, 2 do ask_for("top + " .. k - radius) end
% local advance = include(down, { core = core, fold = fold, V = V })

#pragma unroll 1
for (int y = top - ${taps - 1}; y < end; y++) {
% if not early then load.fetch("y + " .. radius) end
% load.take(early and ("min(y + 1, end - 1) + %d"):format(radius))
% ask_for("y + " .. radius + 3)
% for j = 0, core.lanes + 2 * halo - 1 do
  const ${fold.W} v${j} = ${core.value(load.find, j - halo)};
% end
% for k = 0, taps - 1 do
%   local names = {}
%   for j = 1, core.lanes do names[j] = "v" .. k * channels + j - 1 end
  const ${V} column${k} = (${V})(${table.concat(names, ", ")});
% end
% advance()
  if (y >= top) {
% core.store("total", rows.start(_ENV, "dst", "y") .. " + i")
  }
}
