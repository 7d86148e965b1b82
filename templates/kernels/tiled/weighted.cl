% -- Convolution and fully connected through product.cl, with no copy of the input: a row of A is an
% -- output pixel, and k runs over the taps and their channels. B is what pack.cl made. Dimension 1
% -- counts the groups. The param `wide` says whether src can be loaded as vectors.
% prelude(function()
typedef struct { int group, b_origin; } product_set;

% -- The x and y of a row, and its place along the axes outside those.
KILN_INLINE int3 pixel_of_row(KILN_PARAMS, int row) {
  const int line = row / args.dst.Width();
  return (int3)(row % args.dst.Width(), line % args.dst.Height(), line / args.dst.Height());
}

KILN_INLINE void store_sums(KILN_PARAMS, product_set which, float4 value, int row, int column) {
  const int3 p = pixel_of_row(KILN_ARGS, row);
  value += args.packed.LoadAligned<float4>(args.reduction * args.pitch + which.b_origin + column);
% if spatial_axes == 0 then
  args.dst.Write<float>(value, p.x, p.y, p.z % args.dst.Depth(), column / 4, p.z / args.dst.Depth());
% else
  args.dst.Write<float>(value, p.x, p.y, (which.b_origin + column) / 4, p.z);
% end
}
% end)
% local pointwise = spatial_axes == 0 or known("pointwise") == 1
% include(pointwise and "kernels/tiled/pixels.cl" or "kernels/tiled/windows.cl")
% include("kernels/tiled/matrix.cl", { name = "b", rows = "(args.pitch - which.b_origin)",
%   depth = "args.reduction", row_stride = 1, k_stride = "args.pitch" })
const int group = ${known("batches == 1") == 1 and 0 or "get_group_id(1)"};
const product_set which = {group, group * args.columns};
% include("kernels/tiled/product.cl", { depth = "args.reduction",
%   a = { object = "src", along = "k", wide = wide }, b = { object = "packed", along = "row", wide = true } })
