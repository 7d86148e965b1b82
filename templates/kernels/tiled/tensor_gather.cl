% -- Fills a tile of tensor_tile.cl one half at a time, so it is right for any strides and sizes. An item
% -- takes four neighbours along k, in each of several rows. They wait in registers from one fetch to the next.
% local across = tile_k // 4
% local down = threads // across
% local count = tile.lines // down
% if count == 0 then error("the tile is too small for so many threads") end
% prelude(function()
typedef struct {
  ${name}_row rows[${count}];
  uint bits[${count}][4];
} ${name}_loader;

KILN_INLINE void ${name}_load(KILN_PARAMS, product_set which, ${name}_loader *self, int first_k) {
#pragma unroll
  for (int i = 0; i < ${4 * count}; i++) {
    const int row = i % ${count}, lane = i / ${count}, k = first_k + (uint)get_local_id(0) % ${across} * 4 + lane;
    int at;
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[row], k, &at);
    self->bits[row][lane] = inside ? ((__global const ushort *)args.${object}.GetPtr())[at] : 0;
  }
}

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
#pragma unroll
  for (int i = 0; i < ${count}; i++)
    self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + (uint)get_local_id(0) / ${across} + i * ${down}, 1);
  ${name}_load(KILN_ARGS, which, self, 0);
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, ${name}_loader *self, uint page, int first_k) {
  const uint line = (uint)get_local_id(0) / ${across}, quad = (uint)get_local_id(0) % ${across};
#pragma unroll
  for (int i = 0; i < ${count}; i++)
    __asm__ volatile("st.shared.v2.b32 [%0], {%1, %2};"
      :: "r"(page + ${tile.start} + ${name}_place(line, quad / 2) + quad % 2 * 8 + i * ${down * tile.width * 16}),
         "r"(self->bits[i][0] | self->bits[i][1] << 16), "r"(self->bits[i][2] | self->bits[i][3] << 16) : "memory");
  if (first_k + ${tile_k} < ${depth}) ${name}_load(KILN_ARGS, which, self, first_k + ${tile_k});
}
% end)
