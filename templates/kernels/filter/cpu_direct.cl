% -- As direct.cl, for a CPU. Where the window is inside the picture, a vector is 16 elements of a row. At the edges it
% -- is one pixel.
% local rows = require("kernels.filter.rows")
% include("kernels/filter/border.cl")
% local fold = include("kernels/filter/fold.cl")
% local W, V, height = fold.W, fold.W:vector(16), known("height")
% prelude(function()
__attribute__((cold, noinline)) void edge_tap(KILN_PARAMS, int x, int row, int b, ${W} *found) {
  const int column = bordered(x, args.src.Width(), args.border);
  for (int c = 0; c < 16; c++) found[c] = ${fold.outside};
  for (int c = 0; c < args.src.Channels() && column >= 0 && row >= 0; c++) found[c] = args.src.ReadPerChannel<${W}>(column, row, c, b);
}

/* `at` is an element of the row, or at an edge a pixel. */
KILN_INLINE ${V} tap(KILN_PARAMS, bool edge, int at, int row, int b) {
  if (!edge && row >= 0) return args.src.Load<${V}>(${rows.start(_ENV, "src", "row")} + at);
  ${V} found;
  edge_tap(KILN_ARGS, at, row, b, (${W} *)&found);
  return found;
}
% end)
% local out = include("kernels/filter/cpu_segment.cl", { OUT = W, height = height })
const int low = max(left, args.window_x / 2), high = min(right, args.src.Width() - (args.window_x - 1) / 2);
const int vectors = ((high - low) * channels + 15) / 16, edges = right - left - (high - low);
for (int step = -edges; step < vectors; step++) {
  const bool edge = step < 0;
  const int x = left + step + edges < low ? left + step + edges : right + step;
  const int i = edge ? x : min(low * channels + 16 * step, high * channels - 16), apart = edge ? 1 : channels;
% include(window, {
%   W = W, V = V, lanes = 16, height = height, join = fold.join, empty = fold.empty,
%   column = function(dx) return ("i + (%s - args.window_x / 2) * apart"):format(dx) end,
%   row = function(dy) return ("bordered(top + %s - args.window_y / 2, args.src.Height(), args.border)"):format(dy) end,
%   tap = function(column, row) return ("tap(KILN_ARGS, edge, %s, %s, b)"):format(column, row) end,
% })
% for r = 1, height do
%   local y = "top + " .. r - 1
  if (${y} < args.dst.Height()) {
    if (edge) args.dst.Write<${W}>(result${r}.s0123, x, ${y}, 0, b);
    else
%   out.put("result" .. r, "i", y, r - 1)
  }
% end
}
% for r = 1, height do
if (top + ${r - 1} < args.dst.Height()) {
%   out.flush("low", "high", "top + " .. r - 1, r - 1)
}
% end
