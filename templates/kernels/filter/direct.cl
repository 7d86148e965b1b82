% -- A window that does not separate, in any storage. A work-item fills a slice in each of `height` rows, one channel
% -- at a time. The template `window` sets result1, result2 and so on, of the type V with `lanes` of W. It gets code
% -- from `column(dx)` and `row(dy)`, which count from the window's corner, and from `tap(column, row)`.
% include("kernels/filter/border.cl")
% local fold = include("kernels/filter/fold.cl")
% local W, height = fold.W, known("height")
% local replicated = known("border == 1") == 1
% local function place(at, size)
%   return (replicated and "clamp(%s, 0, %s - 1)" or "bordered(%s, %s, args.border)"):format(at, size)
% end
% prelude(function()
KILN_INLINE ${W} tap(KILN_PARAMS, int column, int row, int c, int b) {
% if replicated then
  return args.src.ReadPerChannel<${W}>(column, row, c, b);
% else
  const ${W} found = args.src.ReadPerChannel<${W}>(max(column, 0), max(row, 0), c, b);
  return (column | row) < 0 ? ${fold.outside} : found;
% end
}
% end)
% for r = 1, height do
${W}4 pixel${r} = 0;
% end
#pragma unroll 1
for (int c = min(4 * s + 4, args.src.Channels()) - 1; c >= 4 * s; c--) {
% include(window, {
%   W = W, V = W:vector(1), lanes = 1, height = height, join = fold.join, empty = fold.empty,
%   column = function(dx) return place(("x + %s - args.window_x / 2"):format(dx), "args.src.Width()") end,
%   row = function(dy) return place(("top + %s - args.window_y / 2"):format(dy), "args.src.Height()") end,
%   tap = function(column, row) return ("tap(KILN_ARGS, %s, %s, c, b)"):format(column, row) end,
% })
% for r = 1, height do
  pixel${r} = (${W}4)(result${r}, pixel${r}.xyz);
% end
}
% for r = 1, height do
if (top + ${r - 1} < args.dst.Height()) args.dst.Write<${fold.OUT}>(${fold.result("pixel" .. r, 4)}, x, top + ${r - 1}, s, b);
% end
