% -- Adds up `split` blocks of `rows` lines, each `pitch` vectors of T apart, and stores the result.
% prelude(function()
KILN_INLINE void collect(KILN_PARAMS, product_set which, const __local ${T}4 *sums, int first_row, int first_column) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < ${rows * tile_n // 4}; i += ${threads}) {
    const int line = i / ${tile_n // 4}, quad = i % ${tile_n // 4};
    const int row = first_row + line, column = first_column + quad * 4;
    ${T}4 value = sums[line * ${pitch} + quad];
#pragma unroll
    for (int j = 1; j < ${split}; j++) value += sums[(j * ${rows} + line) * ${pitch} + quad];
    if (row < args.rows && column < args.columns) store_sums(KILN_ARGS, which, value, row, column);
  }
}
% end)
