% -- dst = A B, one tile for each work-group. A is args.rows by `depth`, and B is `depth` by args.columns.
% -- Matmul, fully connected and convolution differ only in the C that they define first:
% --   product_set, which   what differs between the products of one dispatch, and its value for this group
% --   a_row, a_locate      what depends only on a row of A. A row past the end must give one that exists
% --   a_find               where element k of such a row is, and whether it exists
% --   b_row, b_locate, b_find   the same for B, whose "rows" are its columns
% --   store_sums           writes four sums of one row
% -- and in the constants `a` and `b`:
% --   object   the argument to load from
% --   along    "k" or "row": the direction in which neighbours lie side by side
% --   wide     whether a run in that direction can be loaded as one aligned vector
% -- The variant's `core` names the template that multiplies.
const int lid = get_local_id(0);
% -- Tiles go down bands of 8, so that the groups in flight share both operands in the L2 cache.
const int tiles_m = (args.rows + ${tile_m - 1}) / ${tile_m}, band_tiles = (args.columns + ${tile_n - 1}) / ${tile_n} * 8;
const int band = (int)get_group_id(0) / band_tiles * 8, in_band = (int)get_group_id(0) % band_tiles;
const int band_rows = min(tiles_m - band, 8);
const int m0 = (band + in_band % band_rows) * ${tile_m}, n0 = in_band / band_rows * ${tile_n};
% include("kernels/tiled/core_" .. core .. ".cl")
