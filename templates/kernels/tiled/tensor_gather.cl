% -- Fills a tile of tensor_tile.cl one half at a time, so it is right for any strides and sizes. An item
% -- takes four neighbours along k, in each of several rows.
% local across = tile_k // 4
% local down = threads // across
% local count = tile.lines // down
% if count == 0 then error("the tile is too small for so many threads") end
% prelude(function()
typedef struct { ${name}_row rows[${count}]; } ${name}_loader;

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
#pragma unroll
  for (int i = 0; i < ${count}; i++)
    self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + (uint)get_local_id(0) / ${across} + i * ${down}, 1);
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, const ${name}_loader *self, uint page, int first_k) {
  const uint line = (uint)get_local_id(0) / ${across}, quad = (uint)get_local_id(0) % ${across};
  uint bits[${count}][4];
#pragma unroll
  for (int i = 0; i < ${4 * count}; i++) {
    int at;
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[i % ${count}], first_k + quad * 4 + i / ${count}, &at);
    bits[i % ${count}][i / ${count}] = inside ? ((__global const ushort *)args.${object}.GetPtr())[at] : 0;
  }
#pragma unroll
  for (int i = 0; i < ${count}; i++)
    __asm__ volatile("st.shared.v2.b32 [%0], {%1, %2};"
      :: "r"(page + ${tile.start} + ${name}_place(line, quad / 2) + quad % 2 * 8 + i * ${down * tile.width * 16}),
         "r"(bits[i][0] | bits[i][1] << 16), "r"(bits[i][2] | bits[i][3] << 16) : "memory");
}
% end)
