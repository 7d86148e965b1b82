% -- Winograd's multiply through product.cl: a product over the channels for each point of the transformed tiles. B is
% -- what kernels/gemm/pack.cl made, in panels of block_s slices.
% local panel = 4 * block_s
% prelude(function()
typedef struct { int number, first_k, a_origin; } product_set;
typedef int b_row;

KILN_INLINE product_set set_at(KILN_PARAMS, int point, int first_k) {
  return (product_set){point, first_k, point * args.rows * args.packed_rows};
}

KILN_INLINE b_row b_locate(KILN_PARAMS, product_set which, int column, int lanes) {
  const int panel = which.number * args.panels + min(column / ${panel}, args.panels - 1);
  return panel * args.packed_rows * ${panel} + column % ${panel};
}

KILN_INLINE bool b_find(KILN_PARAMS, product_set which, b_row column, int k, int *at) {
  *at = column + k * ${panel};
  return k < args.packed_rows;
}
% end)
% local depth = "args.packed_rows"
% include("kernels/tiled/matrix.cl", { name = "a", rows = "args.rows", depth = depth, row_stride = depth, k_stride = 1 })
% include("kernels/tiled/product.cl", { depth = depth, sets_first = false,
%   a = { object = "tiles_in", along = "k", wide = true }, b = { object = "packed", along = "row", wide = true } })
