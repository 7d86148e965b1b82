% -- Makes the operand `name` of product.cl from a strided matrix. The other names are pieces of code.
% prelude(function()
typedef int ${name}_row;

KILN_INLINE ${name}_row ${name}_locate(KILN_PARAMS, product_set which, int row, int lanes) {
  return which.${name}_origin + min(row, ${rows} - lanes) * ${row_stride};
}

KILN_INLINE bool ${name}_find(KILN_PARAMS, product_set which, ${name}_row row, int k, int *at) {
  k += which.first_k;
  *at = row + k * ${k_stride};
  return k < ${depth};
}
% end)
