% -- A page of local memory holds a tile of each operand, on its way to the tensor cores. The group's first
% -- `threads` items fill it. Returns the shapes of both tiles, and the bytes in a page.
% local a_tile = include("kernels/tiled/tensor_tile.cl", { name = "a", of = a, rows = tile_m, start = 0, lanes = lanes, interleaved = false })
% local b_tile = include("kernels/tiled/tensor_tile.cl", { name = "b", of = b, rows = tile_n, start = a_tile.bytes, lanes = lanes, interleaved = interleaved })
% prelude(function()
KILN_INLINE void fetch_page(KILN_PARAMS, product_set which, a_loader *a_side, b_loader *b_side, uint page, int first_k) {
  b_fetch(KILN_ARGS, which, b_side, page, first_k);
  a_fetch(KILN_ARGS, which, a_side, page, first_k);
}
% end)
% return { a = a_tile, b = b_tile, bytes = a_tile.bytes + b_tile.bytes }
