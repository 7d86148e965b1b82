% -- dst = A B, one tile for each work-group. A is args.rows by `depth`, and B is `depth` by args.columns.
% -- Matmul, fully connected and convolution differ only in the C that they define first:
% --   product_set, set_at  what differs between the products of one dispatch, and its value for each. It has
% --                        the set's `number`, its first `channel` of dst, and the `first_k` of a part
% --   a_row, a_locate      what depends only on a row of A. A row past the end must give one that exists
% --   a_find               where element k of such a row is, counted from first_k, and whether it exists
% --   b_row, b_locate, b_find   the same for B, whose "rows" are its columns
% --   dst_locate           a row's x, y, z and b in dst, and whether it exists
% --   complete             makes four results of four sums of one row
% -- and in the constants `a` and `b`:
% --   object   the argument to load from
% --   along    "k" or "row": the direction in which neighbours lie side by side. Or "slab", as pack.cl has it
% --   wide     whether a run in that direction can be loaded as one aligned vector
% -- The sets of one tile run together if `sets_first` is true, and otherwise the tiles of one set.
% -- The variant's `core` names the template that multiplies, and gives its sums to store_sums. With the
% -- param `crowd`, each group sums only one of args.parts parts of the depth, and the core `join` adds them.
% -- With `sums_in`, the sums go to that scratch as they are, and nothing calls dst_locate or complete.
% local index = require("kernels.tiled.index")
% local partial = params.crowd and core ~= "join"
% prelude(function()
% if params.crowd or params.sums_in then
KILN_INLINE int partial_at(KILN_PARAMS, product_set which, int row, int column) {
  return (which.number * args.rows + row) * ${uniform("round_up(columns, 4)")} + column;
}

% end
KILN_INLINE void store_sums(KILN_PARAMS, product_set which, ${args.dst.element.float and "float4" or "uint4"} value, int row, int column) {
% if partial then
  const int part = ${index.quotient(_ENV, "which.first_k", "part_depth")};
  args.partials.StoreAligned<float4>(value, part * args.part_length + partial_at(KILN_ARGS, which, row, column));
% elseif params.sums_in then
  args.${sums_in}.StoreAligned<float4>(value, partial_at(KILN_ARGS, which, row, column));
% else
  int4 p;
  if (dst_locate(KILN_ARGS, which, row, &p))
    args.dst.Write<${args.dst.element.float and "float" or "int"}>(complete(KILN_ARGS, which, value, row, column),
      ${index.coordinates(args.dst, "p", "(uint)(which.channel + column) / 4")});
% end
}

% -- Tiles go down bands of 8, so that the groups in flight share both operands in the L2 cache.
% local tiles_m, tiles_n = ("ceil_div(rows, %d)"):format(tile_m), ("ceil_div(columns, %d)"):format(tile_n)
% local inner = sets_first and "batches * phases" or tiles_m .. " * " .. tiles_n
KILN_INLINE product_set find_tile(KILN_PARAMS, int job, int *m0, int *n0) {
% if params.crowd then
  const int part = ${index.quotient(_ENV, "job", "tile_count")}, first_k = part * args.part_depth;
  job -= part * args.tile_count;
% else
  const int first_k = 0;
% end
  const int outer = ${index.quotient(_ENV, "job", inner)}, inner = job - outer * ${uniform(inner)};
  const int tile = ${sets_first and "outer" or "inner"}, number = ${sets_first and "inner" or "outer"};
  const int band = ${index.quotient(_ENV, "tile", "8 * " .. tiles_n)} * 8, in_band = tile - band * ${uniform(tiles_n)};
  const int band_rows = min(${uniform(tiles_m)} - band, 8);
  const int tile_x = band_rows == 8 ? in_band >> 3 : ${index.quotient(_ENV, "in_band", tiles_m .. " % 8")};
  *m0 = (band + in_band - tile_x * band_rows) * ${tile_m}, *n0 = tile_x * ${tile_n};
  return set_at(KILN_ARGS, ${known("batches * phases == 1") == 1 and 0 or "number"}, first_k);
}
% end)
const int lid = get_local_id(0);
int m0, n0;
product_set which = find_tile(KILN_ARGS, get_group_id(0), &m0, &n0);
% local own_depth = partial and ("min(args.part_depth, %s - which.first_k)"):format(depth) or depth
% include("kernels/tiled/core_" .. core .. ".cl", { a = a, b = b, depth = own_depth, partial = partial or false })
