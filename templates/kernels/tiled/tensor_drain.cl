% -- Takes tensor cores' sums, of type T, through local memory to dst, so that an item stores runs of 8
% -- columns. There are `split` blocks of `rows` lines to add up. Returns the vectors of local memory needed.
% local index = require("kernels.tiled.index")
% -- The first and the second half of each run lie in two planes. These sizes keep both sides out of each other's banks.
% local pitch = tile_n // 8 | 1
% local plane = split * rows * pitch + 4
% local across = math.min(tile_n & -tile_n, 64) // 8
% local down = threads // across
% local count = (rows + down - 1) // down
% local in_runs = not partial and args.dst.stored.float and T == "float"
% prelude(function()
% -- Takes the four sums that an item holds of a block of 16 lines and 8 columns.
KILN_INLINE void stage_sums(__local ${T}4 *sums, int first_line, int run, const ${T} *held) {
  const uint lane = (uint)get_local_id(0) % 32;
  __local ${T}2 *to = (__local ${T}2 *)(sums + lane / 2 % 2 * ${plane} + (first_line + lane / 4) * ${pitch} + run) + lane % 2;
  to[0] = (${T}2)(held[0], held[1]);
  to[${16 * pitch}] = (${T}2)(held[2], held[3]);
}

KILN_INLINE ${T}4 staged_sums(const __local ${T}4 *sums, int line, int run, int side) {
  ${T}4 value = sums[side * ${plane} + line * ${pitch} + run];
#pragma unroll
  for (int j = 1; j < ${split}; j++) value += sums[side * ${plane} + (j * ${rows} + line) * ${pitch} + run];
  return value;
}

% if in_runs then
% -- Returns false, and stores nothing, unless all of the item's rows exist. Linked code runs on them all
% -- before any is stored, so that its loads wait for memory together.
KILN_INLINE bool drain_runs(KILN_PARAMS, product_set which, const __local float4 *sums, int first_row, int first_column, int line, int run) {
  int4 p[${count}];
  bool whole = first_row + line + ${(count - 1) * down} < args.rows;
#pragma unroll
  for (int i = 0; i < ${count}; i++) whole &= dst_locate(KILN_ARGS, which, first_row + line + i * ${down}, &p[i]);
  if (!whole) return false;
#pragma unroll 1
  for (; run < ${tile_n // 8} && first_column + run * 8 < args.columns; run += ${across}) {
    const int column = first_column + run * 8, channel = which.channel + column;
    float8 values[${count}];
#pragma unroll
    for (int i = 0; i < ${count}; i++) {
      const int at = line + i * ${down};
      float8 value = (float8)(complete(KILN_ARGS, which, staged_sums(sums, at, run, 0), first_row + at, column),
                              complete(KILN_ARGS, which, staged_sums(sums, at, run, 1), first_row + at, column + 4));
      args.dst.Linking<float8>(value, ${index.coordinates(args.dst, "p[i]", "channel / 4")});
      values[i] = value;
    }
#pragma unroll
    for (int i = 0; i < ${count}; i++) args.dst.StoreAligned<float8>(values[i], ${index.offset(_ENV, "dst", "p[i]")} + channel);
  }
  return true;
}

% end
KILN_INLINE void drain(KILN_PARAMS, product_set which, const __local ${T}4 *sums, int first_row, int first_column) {
  barrier(CLK_LOCAL_MEM_FENCE);
  const int first_line = (uint)get_local_id(0) / ${across}, first_run = (uint)get_local_id(0) % ${across};
  if (first_line >= ${rows}) return;
% if in_runs then
  if (${uniform("dst.strides[-1] == 1 && dst.row_alignment >= 16 && columns % 8 == 0")} &&
      drain_runs(KILN_ARGS, which, sums, first_row, first_column, first_line, first_run)) return;
% end
#pragma unroll 1
  for (int line = first_line; line < min(${rows}, args.rows - first_row); line += ${down}) {
#pragma unroll 1
    for (int quad = first_run; quad * 4 < min(${tile_n}, args.columns - first_column); quad += ${across})
      store_sums(KILN_ARGS, which, staged_sums(sums, line, quad >> 1, quad & 1), first_row + line, first_column + quad * 4);
  }
}
% end)
% return 2 * plane
