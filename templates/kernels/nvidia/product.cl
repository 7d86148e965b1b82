% -- dst = A B, one tile for each work-group. Matmul, fully connected and convolution differ only
% -- in what they pass here:
% --   m, n, k   the sizes, as code
% --   a, b      operands, whose "rows" count along m and n:
% --     object      the argument to load from
% --     along       "k" or "row": the direction in which neighbours lie side by side
% --     wide        whether a run in that direction can be loaded as one aligned vector
% --     state       the type of what `locate` computes
% --     locate      (variable, row, lanes): emits what depends only on the row. A row past the
% --                 end must give some row that exists
% --     find        (variable): given the int `k`, declares the index `at` and the bool `inside`
% --   store     emits the write of four sums, `value`, at `row` and `column`
% -- The variant's `core` names the template that multiplies.
const int lid = get_local_id(0);
% -- Tiles go down bands of 8, so that the groups in flight share both operands in the L2 cache.
const int tiles_m = (${m} + ${tile_m - 1}) / ${tile_m}, band_tiles = (${n} + ${tile_n - 1}) / ${tile_n} * 8;
const int band = (int)get_group_id(0) / band_tiles * 8, in_band = (int)get_group_id(0) % band_tiles;
const int band_rows = min(tiles_m - band, 8);
const int m0 = (band + in_band % band_rows) * ${tile_m}, n0 = in_band / band_rows * ${tile_n};
% -- Adds up `split` blocks of `rows` lines in the array `sums`, and stores the result.
% local function collect(sums, type, split, rows, pitch, first_row)
barrier(CLK_LOCAL_MEM_FENCE);
for (int i = lid; i < ${rows * tile_n // 4}; i += ${threads}) {
  const int line = i / ${tile_n // 4}, quad = i % ${tile_n // 4};
  const int row = ${first_row} + line, column = n0 + quad * 4;
  ${type} value = ${sums}[line * ${pitch} + quad];
%   if split > 1 then
  #pragma unroll
  for (int j = 1; j < ${split}; j++) value += ${sums}[(j * ${rows} + line) * ${pitch} + quad];
%   end
  if (row < ${m} && column < ${n}) {
%   store()
  }
}
% end
% include("kernels/nvidia/core_" .. core .. ".cl",
%   { m = m, n = n, k = k, a = a, b = b, store = store, collect = collect })
