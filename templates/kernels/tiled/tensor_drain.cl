% -- Takes tensor cores' sums, of type T, through local memory to dst, so that an item stores runs of 8
% -- columns. There are `split` blocks of `rows` lines to add up. Returns the vectors of local memory needed.
% local index = require("kernels.tiled.index")
% -- The first and the second half of each run lie in two planes. These sizes keep both sides out of each other's banks.
% local pitch = tile_n // 8 | 1
% local plane = split * rows * pitch + 4
% local across = (tile_n & -tile_n) // 8
% local down = threads // across
% local each = (rows + down - 1) // down
% local batch = math.min(each, rows * tile_n // threads >= 128 and 8 or 4)
% local direct = not partial and args.dst.stored.float and T == "float"
% local by_element = direct and tile_n >= 64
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

% if direct then
% -- Linked code runs on a batch of rows before any is stored, so that its loads wait for memory together.
% -- For that it must have no branch around it, so a row that does not exist repeats one that does.
KILN_INLINE void drain_runs(KILN_PARAMS, product_set which, const __local float4 *sums, int first_row, int column, int first_line, int run) {
  int lines[${batch}], sound_line = -1;
  int4 p[${batch}], sound = 0;
#pragma unroll
  for (int i = 0; i < ${batch}; i++) {
    const int line = first_line + i * ${down};
    lines[i] = (dst_locate(KILN_ARGS, which, first_row + line, &p[i]) & (first_row + line < args.rows)) ? line : -1;
    if (lines[i] >= 0) sound_line = line, sound = p[i];
  }
  if (sound_line < 0) return;
  const int channel = which.channel + column;
  float8 values[${batch}];
#pragma unroll
  for (int i = 0; i < ${batch}; i++) {
    if (lines[i] < 0) lines[i] = sound_line, p[i] = sound;
    float8 value = (float8)(complete(KILN_ARGS, which, staged_sums(sums, lines[i], run, 0), first_row + lines[i], column),
                            complete(KILN_ARGS, which, staged_sums(sums, lines[i], run, 1), first_row + lines[i], column + 4));
    args.dst.Linking<float8>(value, ${index.coordinates(args.dst, "p[i]", "(uint)channel / 4")});
    values[i] = value;
  }
#pragma unroll
  for (int i = 0; i < ${batch}; i++) args.dst.StoreAligned<float8>(values[i], ${index.offset(_ENV, "dst", "p[i]")} + channel);
}
% end

% if by_element then
% -- Where rows of dst are not aligned, neighbouring items must store neighbouring elements. A warp takes a row.
KILN_INLINE void drain_elements(KILN_PARAMS, product_set which, __local float4 *sums, int first_row, int first_column) {
  const int lane = (uint)get_local_id(0) % 32, lines = min(${rows}, args.rows - first_row), columns = min(${tile_n}, args.columns - first_column);
#pragma unroll 2
  for (int i = get_local_id(0); i < lines * ${tile_n // 4}; i += ${threads}) {
    const int line = (uint)i / ${tile_n // 4}, quad = (uint)i % ${tile_n // 4}, column = first_column + quad * 4;
    int4 p;
    if (quad * 4 >= columns || !dst_locate(KILN_ARGS, which, first_row + line, &p)) continue;
    float4 value = complete(KILN_ARGS, which, staged_sums(sums, line, quad >> 1, quad & 1), first_row + line, column);
    args.dst.Linking<float4>(value, ${index.coordinates(args.dst, "p", "(uint)(which.channel + column) / 4")});
    sums[(quad & 1) * ${plane} + line * ${pitch} + (quad >> 1)] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const __local float *own = (const __local float *)(sums + lane / 4 % 2 * ${plane} + lane / 8) + lane % 4;
#pragma unroll 2
  for (int line = (uint)get_local_id(0) / 32; line < lines; line += ${threads // 32}) {
    int4 p;
    if (!dst_locate(KILN_ARGS, which, first_row + line, &p)) continue;
    const int step = ${uniform("dst.strides[-1]")}, at = ${index.offset(_ENV, "dst", "p")} + (which.channel + first_column + lane) * step;
#pragma unroll
    for (int j = 0; j < ${tile_n}; j += 32)
      if (lane + j < columns) args.dst.Store<float>(own[line * ${4 * pitch} + j / 2], at + j * step);
  }
}
% end

KILN_INLINE void drain(KILN_PARAMS, product_set which, __local ${T}4 *sums, int first_row, int first_column) {
  barrier(CLK_LOCAL_MEM_FENCE);
% if direct then
  if (${uniform("dst.strides[-1] == 1 && dst.row_alignment >= 16 && columns % 8 == 0")}) {
    const int first_line = (uint)get_local_id(0) / ${across};
#pragma unroll 1
    for (int run = (uint)get_local_id(0) % ${across}; run < ${tile_n // 8} && first_column + run * 8 < args.columns; run += ${across}) {
#pragma unroll 1
      for (int line = first_line; line < ${rows}; line += ${batch * down})
        drain_runs(KILN_ARGS, which, sums, first_row, first_column + run * 8, line, run);
    }
    return;
  }
% end
% if by_element then
  drain_elements(KILN_ARGS, which, sums, first_row, first_column);
% else
#pragma unroll 1
  for (uint i = get_local_id(0); i < ${rows * tile_n // 4}; i += ${threads}) {
    const int line = i / ${tile_n // 4}, quad = i % ${tile_n // 4}, row = first_row + line, column = first_column + quad * 4;
    if (row < args.rows && column < args.columns) store_sums(KILN_ARGS, which, staged_sums(sums, line, quad >> 1, quad & 1), row, column);
  }
% end
}
% end)
% return 2 * plane
