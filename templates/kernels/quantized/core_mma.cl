% -- NVIDIA's tensor cores. Each of 2 x 2 warps sums `block_rows` by `block_columns`, and loads its factors straight into
% -- registers. The order of k does not matter to a sum, so an item takes a run of 16 bytes as its share of two products.
% -- A panel's 16 columns are dealt to two products in such a way that an item's sums are a slice.
% local offset = include("kernels/quantized/problem.cl", { lanes = 4 })
% local blocks, panels = block_rows // 16, block_columns // 16
% include("kernels/tiled/mma.cl", { T = "uint" })
const int lane = get_local_id(0) % 32, warp = get_local_id(0) / 32, line = lane / 4, share = lane % 4;
const int row = tile * ${2 * block_rows} + warp / 2 * ${block_rows} + line;
const int column = (get_group_id(0) * 2 + warp % 2) * ${block_columns};
const __global uint4 *a[${2 * blocks}];
#pragma unroll
for (int i = 0; i < ${2 * blocks}; i++)
  a[i] = (const __global uint4 *)(args.staged.GetPtr() + (row_start(KILN_ARGS, row + 8 * i) + group_offset(KILN_ARGS, column))) + share;
const __global uint4 *w = (const __global uint4 *)(args.packed.GetPtr() + column * args.column_words) + (share * 16 + line / 2 * 4 + line % 2);
uint sums[${blocks}][${2 * panels}][4] = {{{0}}}, ones[${blocks}][4] = {{0}};

#pragma unroll 1
for (int tap = 0; tap < args.taps; tap++) {
  const int at = tap_offset(KILN_ARGS, tap) >> 2;
#pragma unroll 1
  for (int first = 0; first < args.tap_words / 4; first += ${4 * ahead}) {
    uint4 a_runs[${ahead}][${2 * blocks}], w_runs[${ahead}][${2 * panels}];
#pragma unroll
    for (int step = 0; step < ${ahead}; step++) {
      const int k = first + 4 * step;
      const bool exists = ${uniform(("tap_words %% %d == 0"):format(16 * ahead))} || k < args.tap_words / 4;
      const int own = exists ? k : first;
#pragma unroll
      for (int i = 0; i < ${2 * blocks}; i++) a_runs[step][i] = exists ? a[i][at + own] : (uint4)(0);
#pragma unroll
      for (int j = 0; j < ${2 * panels}; j++) w_runs[step][j] = w[j / 2 * 4 * args.column_words + (tap * args.tap_words + 4 * own) * 4 + j % 2 * 2];
    }
#pragma unroll
    for (int n = 0; n < ${ahead * blocks}; n++) {
      const int step = n / ${blocks}, i = n % ${blocks};
      const uint4 top = a_runs[step][2 * i], bottom = a_runs[step][2 * i + 1];
      const uint4 low = (uint4)(top.x, bottom.x, top.y, bottom.y), high = (uint4)(top.z, bottom.z, top.w, bottom.w);
#pragma unroll
      for (int j = 0; j < ${2 * panels}; j++) multiply(sums[i][j], low, w_runs[step][j].lo);
#pragma unroll
      for (int j = 0; j < ${2 * panels}; j++) multiply(sums[i][j], high, w_runs[step][j].hi);
      if (${offset}) multiply(ones[i], low, (uint2)(0x01010101)), multiply(ones[i], high, (uint2)(0x01010101));
    }
  }
}

% -- All are complete before any is stored, so that their loads wait for memory together.
${args.dst.element.float and "float4" or "int4"} values[${2 * blocks}][${panels}];
#pragma unroll
for (int n = 0; n < ${2 * blocks * panels}; n++) {
  const int i = n / ${2 * panels}, h = n / ${panels} % 2 * 2, j = n % ${panels};
  const uint4 slice = (uint4)(sums[i][2 * j][h], sums[i][2 * j][h + 1], sums[i][2 * j + 1][h], sums[i][2 * j + 1][h + 1]);
  values[n / ${panels}][j] = complete(KILN_ARGS, slice, ones[i][h], column + 16 * j + 4 * share);
}
#pragma unroll
for (int i = 0; i < ${2 * blocks}; i++) {
  if (row + 8 * i >= args.rows) return;
  const int4 p = dst_place(KILN_ARGS, row + 8 * i);
#pragma unroll
  for (int j = 0; j < ${panels}; j++) store(KILN_ARGS, values[i][j], p, column + 16 * j + 4 * share);
}
