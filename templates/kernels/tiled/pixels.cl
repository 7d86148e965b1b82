% -- The operand A of weighted.cl where a row is the channels of one pixel.
% prelude(function()
typedef int a_row;

KILN_INLINE a_row a_locate(KILN_PARAMS, product_set which, int row, int lanes) {
  const int4 p = pixel_of_row(KILN_ARGS, min(row, args.rows - 1));
  return ${require("kernels.tiled.index").offset(_ENV, "src", "p")};
}

KILN_INLINE bool a_find(KILN_PARAMS, product_set which, a_row row, int k, int *at) {
  k += which.first_k;
  *at = row + (which.group * args.tap_depth + k) * ${uniform("src.strides[-1]")};
  return k < args.reduction;
}
% end)
