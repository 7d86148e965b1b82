% -- The operand A of weighted.cl where a row is the channels of one pixel.
% local function stride(axis) return uniform(("src.strides[%d]"):format(axis)) end
% prelude(function()
typedef int a_row;

KILN_INLINE a_row a_locate(KILN_PARAMS, product_set which, int row, int lanes) {
  const int3 p = pixel_of_row(KILN_ARGS, min(row, args.rows - 1));
  return p.x * ${stride(-2)} + p.y * ${stride(-3)} + p.z % args.dst.Depth() * ${stride(-4)} +
    p.z / args.dst.Depth() * ${stride(spatial_axes == 0 and -5 or -4)};
}

KILN_INLINE bool a_find(KILN_PARAMS, product_set which, a_row row, int k, int *at) {
  *at = row + (which.group * args.tap_depth + k) * ${stride(-1)};
  return k < args.reduction;
}
% end)
