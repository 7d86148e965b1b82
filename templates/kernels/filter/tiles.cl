% -- A separable window of any size, in any storage. A work-group folds the columns of four rows into a line in
% -- local memory, and then folds along that. A vector holds the four rows of one channel.
% include("kernels/filter/border.cl")
% local fold = include("kernels/filter/fold.cl")
% local V = fold.W:vector(4)
% local channels = math.min(known("src.channels") or 4, 4)
% local lanes = { "x", "y", "z", "w" }
__local ${V} line[${channels * line_length}];
__local int rows[${largest + 3}];
const int member = get_local_id(0), left = (int)get_group_id(0) * args.span, top = 4 * (int)get_group_id(1);
const int span = min(args.span, args.dst.Width() - left);
for (int k = member; k < args.window_y + 3; k += ${team})
  rows[k] = bordered(top + k - args.window_y / 2, args.src.Height(), args.border);
% if fold.summed then
__local float across[${largest}], down[${largest}];
for (int k = member; k < args.window_x; k += ${team}) across[k] = weight(KILN_ARGS, k, false);
for (int k = member; k < args.window_y; k += ${team}) down[k] = weight(KILN_ARGS, k, true);
% end
barrier(CLK_LOCAL_MEM_FENCE);

for (int j = member; j < span + args.window_x - 1; j += ${team}) {
  const int column = bordered(left + j - args.window_x / 2, args.src.Width(), args.border);
% for c = 1, channels do
  ${V} seen${c} = 0, total${c} = ${fold.empty};
% end
% local function advance(row)
    const ${V} found = args.src.Read<${fold.W}>(max(column, 0), max(${row}, 0), s, b);
%   for c = 1, channels do
    seen${c} = (${V})(seen${c}.yzw, (column | ${row}) < 0 ? ${fold.outside} : found.${lanes[c]});
%   end
% end
#pragma unroll
  for (int k = 0; k < 3; k++) {
% advance("rows[k]")
  }
  for (int k = 0; k < args.window_y; k++) {
% advance("rows[k + 3]")
% for c = 1, channels do
    total${c} = ${fold.join("total" .. c, "seen" .. c, "down[k]")};
% end
  }
% for c = 1, channels do
  line[${(c - 1) * line_length} + j] = total${c};
% end
}
barrier(CLK_LOCAL_MEM_FENCE);

for (int j = member; j < span; j += ${team}) {
% for c = 1, 4 do
  ${V} total${c} = ${c > channels and "0" or fold.summed and "args.delta" or fold.empty};
% end
  for (int k = 0; k < args.window_x; k++) {
% for c = 1, channels do
    total${c} = ${fold.join("total" .. c, ("line[%d + j + k]"):format((c - 1) * line_length), "across[k]")};
% end
  }
% for row, lane in ipairs(lanes) do
  if (top + ${row - 1} < args.dst.Height()) {
    const ${V} pixel = (${V})(total1.${lane}, total2.${lane}, total3.${lane}, total4.${lane});
    args.dst.Write<${fold.OUT}>(${fold.result("pixel", 4)}, left + j, top + ${row - 1}, s, b);
  }
% end
}
