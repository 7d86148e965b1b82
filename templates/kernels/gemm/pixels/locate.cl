% -- Where a row of the product `set` lies in the target.
% prelude(function()
KILN_INLINE gemm_pixel locate_row(KILN_PARAMS, int row, int set) {
% if not grouped then
  const int x = row, line = set;
% elseif not transposed then
  const int x = row % args.dst.Width(), line = row / args.dst.Width();
% else
%   -- Rows go phase by phase along x, and some lie past the width.
  const int x = row % args.phase_width * args.stride_x + row / args.phase_width % args.stride_x;
  const int line = row / (args.phase_width * args.stride_x);
% end
  return pixel_in_line(x, line, args.${target}.Height(), args.${target}.Depth());
}
% end)
