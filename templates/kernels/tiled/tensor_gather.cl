% -- Fills a tile of tensor_tile.cl one half at a time, so it is right for any strides and sizes. An item takes quads of
% -- neighbours along k, and neighbouring items follow the operand `along`. The halves wait in registers from one fetch to the next.
% local by_rows = along == "row"
% local down = by_rows and math.min(tile.lines, threads) or threads // (tile_k // 4)
% local across = threads // down
% local count, quads = tile.lines // down, tile_k // (4 * across)
% if count * quads == 0 then error("the tile is too small for so many threads") end
% local own_line = "(uint)get_local_id(0) " .. (by_rows and "% " .. down or "/ " .. across)
% local own_quad = "(uint)get_local_id(0) " .. (by_rows and "/ " .. down or "% " .. across)
% prelude(function()
typedef struct {
  ${name}_row rows[${count}];
  uint bits[${count}][${4 * quads}];
} ${name}_loader;

KILN_INLINE void ${name}_load(KILN_PARAMS, product_set which, ${name}_loader *self, int first_k) {
#pragma unroll
  for (int i = 0; i < ${4 * quads * count}; i++) {
    const int row = i % ${count}, j = i / ${count};
    int at;
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[row], first_k + ${own_quad} * ${4 * quads} + j, &at);
    self->bits[row][j] = inside ? ((__global const ushort *)args.${object}.GetPtr())[at] : 0;
  }
}

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
#pragma unroll
  for (int i = 0; i < ${count}; i++) self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + ${own_line} + i * ${down}, 1);
  ${name}_load(KILN_ARGS, which, self, 0);
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, ${name}_loader *self, uint page, int first_k) {
#pragma unroll
  for (int i = 0; i < ${count * quads}; i++) {
    const uint row = i % ${count}, j = i / ${count}, quad = ${own_quad} * ${quads} + j, *bits = self->bits[row] + 4 * j;
    __asm__ volatile("st.shared.v2.b32 [%0], {%1, %2};"
      :: "r"(page + ${tile.start} + ${name}_place(${own_line}, quad / 2) + quad % 2 * 8 + row * ${down * tile.width * 16}),
         "r"(bits[0] | bits[1] << 16), "r"(bits[2] | bits[3] << 16) : "memory");
  }
  if (first_k + ${tile_k} < ${depth}) ${name}_load(KILN_ARGS, which, self, first_k + ${tile_k});
}
% end)
