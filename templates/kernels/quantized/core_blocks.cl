% -- A work-item sums four rows by four columns. With `tile_words`, a group of 16 x 16 shares its words in local memory.
% local offset = include("kernels/quantized/problem.cl", { lanes = 4 })
% local shared = params.tile_words
% prelude(function() include(dot == "portable" and "kernels/gemm/int8_portable.cl" or "kernels/gemm/int8_dot.cl") end)
const int column = 4 * s, row = 4 * quad, group = group_offset(KILN_ARGS, ${shared and "column & -64" or "column"});
% if shared then
__local int4 row_words[${shared}][16], column_words[${shared}][16];
const int across = get_local_id(0), down = get_local_id(1);
% end
const int4 starts = group + (int4)(row_start(KILN_ARGS, row), row_start(KILN_ARGS, row + 1), row_start(KILN_ARGS, row + 2), row_start(KILN_ARGS, row + 3));
const int weights = column / ${panel} * ${panel} * args.column_words + column % ${panel};
row_sums sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0, ones = 0;
for (int tap = 0; tap < args.taps; tap++) {
  const int4 at = starts + tap_offset(KILN_ARGS, tap);
  for (int first = 0; first < args.tap_words; first += ${shared or 1}) {
% local function rows(k) return (("(int4)(@x + #), @y + #), @z + #), @w + #))"):gsub("@", "args.staged.Read(at."):gsub("#", k)) end
% local function columns(k) return ("args.packed.LoadAligned<int4>(weights + (tap * args.tap_words + %s) * %d)"):format(k, panel) end
% if shared then
    barrier(CLK_LOCAL_MEM_FENCE);
    row_words[across][down] = ${rows("first + across")};
    column_words[down][across] = ${columns("first + down")};
    barrier(CLK_LOCAL_MEM_FENCE);
% end
#pragma unroll 4
    for (int k = 0; k < ${shared or 1}; k++) {
      const int4 a = ${shared and "row_words[k][down]" or rows("first")};
      const int4 w = ${shared and "column_words[k][across]" or columns("first")};
% for i = 0, 3 do
      sum${i} = add_products(sum${i}, a.s${i}, w);
% end
      if (${offset}) ones = add_products(ones, 0x01010101, a);
    }
  }
}
% for i = 0, 3 do
if (row + ${i} < args.rows)
  store(KILN_ARGS, complete(KILN_ARGS, column_sums(sum${i}), column_sums(ones).s${i}, column), dst_place(KILN_ARGS, row + ${i}), column);
% end
