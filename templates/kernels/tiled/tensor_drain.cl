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
% local in_slices = direct and uniform(index.in_slices)
% if direct then include("kernels/tiled/store_run.cl") end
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
% -- Linked code runs on a batch of rows before any is stored, so that its loads wait for memory together. For that it
% -- must have no branch around it, so a row or a slice that does not exist repeats one that does.
KILN_INLINE void drain_runs(KILN_PARAMS, product_set which, __local float4 *sums, int first_row, int column, int first_line, int run) {
  int lines[${batch}], sound_line = -1;
  int4 p[${batch}], sound = 0;
#pragma unroll
  for (int i = 0; i < ${batch}; i++) {
    const int line = first_line + i * ${down};
    lines[i] = (dst_locate(KILN_ARGS, which, first_row + line, &p[i]) & (first_row + line < args.rows)) ? line : -1;
    if (lines[i] >= 0) sound_line = line, sound = p[i];
  }
  if (sound_line < 0) return;
  const int second = ${known("columns % 8 == 0") == 1 and 1 or "column + 4 < args.columns"};
  float4 values[${batch}][2];
#pragma unroll
  for (int j = 0; j < ${2 * batch}; j++) {
    const int i = j / 2, side = j % 2 * second, at = column + side * 4;
    if (lines[i] < 0) lines[i] = sound_line, p[i] = sound;
    float4 value = complete(KILN_ARGS, which, staged_sums(sums, lines[i], run, side), first_row + lines[i], at);
    args.dst.Linking<float4>(value, ${index.coordinates(args.dst, "p[i]", "(uint)(which.channel + at) / 4")});
    values[i][j % 2] = value;
  }
  if (${in_slices}) {
#pragma unroll
    for (int i = 0; i < ${batch}; i++)
      store_run(KILN_ARGS, values[i], ${index.offset(_ENV, "dst", "p[i]")} + which.channel, column);
  } else {
#pragma unroll
    for (int j = 0; j < ${2 * batch}; j++) sums[j % 2 * ${plane} + lines[j / 2] * ${pitch} + run] = values[j / 2][j % 2];
  }
}

% -- Where slices of dst are not aligned, the results go back to local memory, and neighbouring items store neighbouring elements.
% local side_by_side = math.min(tile_n, 32)
KILN_INLINE void drain_elements(KILN_PARAMS, product_set which, __local float4 *sums, int first_row, int first_column) {
  __local int *starts = (__local int *)(sums + ${2 * plane});
  const int step = ${uniform("dst.strides[-1]")}, lane = (uint)get_local_id(0) % ${side_by_side}, left = args.columns - first_column - lane;
  for (int line = (uint)get_local_id(0); line < ${rows}; line += ${threads}) {
    int4 p;
    const bool exists = dst_locate(KILN_ARGS, which, first_row + line, &p) & (first_row + line < args.rows);
    starts[line] = exists ? ${index.offset(_ENV, "dst", "p")} : INT_MIN;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const __local float *own = (const __local float *)(sums + lane / 4 % 2 * ${plane} + lane / 8) + lane % 4;
#pragma unroll 4
  for (int line = (uint)get_local_id(0) / ${side_by_side}; line < ${rows}; line += ${threads // side_by_side}) {
    const int start = starts[line];
#pragma unroll
    for (int j = 0; j < ${tile_n}; j += 32) {
      const float value = own[line * ${4 * pitch} + j / 2];
      if (start != INT_MIN && j < left) args.dst.Store<float>(value, start + (which.channel + first_column + lane + j) * step);
    }
  }
}

% end
KILN_INLINE void drain(KILN_PARAMS, product_set which, __local ${T}4 *sums, int first_row, int first_column) {
  barrier(CLK_LOCAL_MEM_FENCE);
% if direct then
#pragma unroll 1
  for (int run = (uint)get_local_id(0) % ${across}; run < ${tile_n // 8} && first_column + run * 8 < args.columns; run += ${across}) {
#pragma unroll 1
    for (int line = (uint)get_local_id(0) / ${across}; line < ${rows}; line += ${batch * down})
      drain_runs(KILN_ARGS, which, sums, first_row, first_column + run * 8, line, run);
  }
  if (!${in_slices}) drain_elements(KILN_ARGS, which, sums, first_row, first_column);
% else
#pragma unroll 1
  for (uint i = (uint)get_local_id(0); i < ${rows * tile_n // 4}; i += ${threads}) {
    const int line = i / ${tile_n // 4}, quad = i % ${tile_n // 4}, row = first_row + line, column = first_column + quad * 4;
    if (row < args.rows && column < args.columns) store_sums(KILN_ARGS, which, staged_sums(sums, line, quad >> 1, quad & 1), row, column);
  }
% end
}
% end)
% return 2 * plane + rows // 4
