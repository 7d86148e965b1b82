% -- A work-item fills a slice of `depth` pixels of a column, each with the mean of what it covers. It loads all their
% -- corners first, so that those wait together. Up to half the size, and in a bilinear resize, that is all.
% include("kernels/warp/covered.cl")
% local OUT, depth = args.dst.element.float and types.float or args.dst.element, known("depth")
% prelude(function()
KILN_INLINE float4 ends_of_row(KILN_PARAMS, covered across, int row, int s, int b) {
  return across.head * args.src.Read<float>(across.first, row, s, b) + across.tail * args.src.Read<float>(across.last, row, s, b);
}

/* A lone pixel is both ends, with half its weight each. */
KILN_INLINE covered with_two_ends(covered c) {
% if not params.linear then
  if (c.first == c.last) c.tail = c.head *= 0.5f;
% end
  return c;
}
% if not params.linear then

KILN_INLINE float4 all_but_corners(KILN_PARAMS, covered across, covered down, int s, int b) {
  float4 sum = 0;
#pragma unroll 1
  for (int row = down.first; row <= down.last; row++) {
    const bool inner = row > down.first && row < down.last;
    float4 line = inner ? ends_of_row(KILN_ARGS, across, row, s, b) : 0;
#pragma unroll 1
    for (int column = across.first + 1; column < across.last; column++) line += across.whole * args.src.Read<float>(column, row, s, b);
    sum += (inner ? down.whole : (row == down.first ? down.head : 0) + (row == down.last ? down.tail : 0)) * line;
  }
  return sum;
}
% end
% end)
% if params.channels then
const int s = 0;
% end
const covered across = with_two_ends(cover_x(KILN_ARGS, x));
% for k = 0, depth - 1 do
const covered down${k} = with_two_ends(cover_y(KILN_ARGS, min(y + ${k}, args.dst.Height() - 1)));
float4 sum${k} = down${k}.head * ends_of_row(KILN_ARGS, across, down${k}.first, s, b) + down${k}.tail * ends_of_row(KILN_ARGS, across, down${k}.last, s, b);
% end
% for k = 0, depth - 1 do
if (y + ${k} < args.dst.Height()) {
%   if not params.linear then
  if (across.last - across.first > 1 || down${k}.last - down${k}.first > 1) sum${k} += all_but_corners(KILN_ARGS, across, down${k}, s, b);
%   end
  args.dst.Write<${OUT}>(${require("kernels.picture.values").narrow("sum" .. k, OUT, 4)}, x, y + ${k}, s, b);
}
% end
