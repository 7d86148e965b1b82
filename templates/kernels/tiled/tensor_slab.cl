% -- Fills a tile of tensor_tile.cl that pack.cl has already laid out, by one copy of Hopper's. The loader's `gate`
% -- of ring.cl stays shut until all of it has come.
% prelude(function()
typedef struct { ${name}_row row; uint gate; } ${name}_loader;

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
  self->row = ${name}_locate(KILN_ARGS, which, first_row, 1);
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, const ${name}_loader *self, uint page, int first_k) {
  int at;
  ${name}_find(KILN_ARGS, which, self->row, first_k, &at);
  if (get_local_id(0) == 0)
    __asm__ volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%2], ${tile.bytes};"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], ${tile.bytes}, [%2];"
      :: "r"(page + ${tile.start}), "l"((ulong)(args.${object}.GetPtr() + at)), "r"(self->gate) : "memory");
}
% end)
