% -- The ring of `stages` pages in local memory through which both operands reach the tensor cores.
% -- Returns the shapes of their tiles, and the bytes in a page.
% local a_tile = include("kernels/tiled/tensor_tile.cl", { name = "a", of = a, rows = tile_m, start = 0, lanes = lanes })
% local b_tile = include("kernels/tiled/tensor_tile.cl", { name = "b", of = b, rows = tile_n, start = a_tile.bytes, lanes = lanes })
% local page_bytes = a_tile.bytes + b_tile.bytes
% prelude(function()
KILN_INLINE uint next_page(uint base, uint page) { return page == base + ${(stages - 1) * page_bytes} ? base : page + ${page_bytes}; }

% -- Starts one group of copies, which is empty past the end.
KILN_INLINE void fetch_tiles(KILN_PARAMS, product_set which, a_loader *a_side, b_loader *b_side, uint page, int first_k) {
  if (first_k < ${depth}) {
    b_fetch(KILN_ARGS, which, b_side, page, first_k);
    a_fetch(KILN_ARGS, which, a_side, page, first_k);
  }
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}
% end)
a_loader a_side;
b_loader b_side;
a_start(KILN_ARGS, which, &a_side, m0);
b_start(KILN_ARGS, which, &b_side, n0);
% return { a = a_tile, b = b_tile, bytes = page_bytes }
