% -- The core of product.cl on Vulkan's cooperative matrices. Both operands must be wide halves. The group is `warps`
% -- sub-groups of `least_wave` items or more, and each sums item_m x item_n results. Where there are more than the
% -- tile needs, they split tile_k among them. The next tiles wait in registers: one deep tile in local memory
% -- was faster on an H100 than two shallow ones. All sizes are powers of two.
% local across, down = tile_n // item_n, tile_m // item_m
% local split = warps // (across * down)
% local blocks_m, blocks_n, steps = item_m // matrix_m, item_n // matrix_n, tile_k // (matrix_k * split)
% if steps == 0 then error("tile_k is too shallow for so many sub-groups") end
% local a_size = include("kernels/tiled/cooperative_loader.cl", { name = "a", of = a, rows = tile_m, start = 0 })
% local both_size = a_size + include("kernels/tiled/cooperative_loader.cl", { name = "b", of = b, rows = tile_n, start = a_size })
% local strip, pitch = matrix_m * down, tile_n // 4 + 2
% include("kernels/tiled/collect.cl", { T = "float", split = split, rows = strip, pitch = pitch, threads = "(int)get_local_size(0)" })
__local uint4 tiles[${math.max(both_size, split * strip * pitch)}];
const uint warp = get_sub_group_id();
const int left = warp % ${across} * ${item_n}, top = warp / ${across} % ${down} * ${matrix_m}, part = warp / ${across * down};
a_loader a_side;
b_loader b_side;
a_start(KILN_ARGS, which, &a_side, m0);
b_start(KILN_ARGS, which, &b_side, n0);
a_fetch(KILN_ARGS, which, &a_side, 0);
b_fetch(KILN_ARGS, which, &b_side, 0);
kiln_matrix_c sums[${blocks_m}][${blocks_n}] = {0};

for (int k0 = 0; k0 < ${depth}; k0 += ${tile_k}) {
  a_put(&a_side, tiles);
  b_put(&b_side, tiles);
  a_fetch(KILN_ARGS, which, &a_side, k0 + ${tile_k});
  b_fetch(KILN_ARGS, which, &b_side, k0 + ${tile_k});
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int step = 0; step < ${steps}; step++) {
    const int k = (step * ${split} + part) * ${matrix_k};
    kiln_matrix_b columns[${blocks_n}];
#pragma unroll
    for (int j = 0; j < ${blocks_n}; j++) columns[j] = b_read(tiles, left + j * ${matrix_n}, k);
#pragma unroll
    for (int i = 0; i < ${blocks_m}; i++) {
      const kiln_matrix_a rows = a_read(tiles, top + i * ${strip}, k);
#pragma unroll
      for (int j = 0; j < ${blocks_n}; j++) sums[i][j] = kiln_matrix_mma(rows, columns[j], sums[i][j]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

% -- A matrix has no elements to reach, so the sums pass through local memory, a strip of the tile at a time.
#pragma unroll
for (int i = 0; i < ${blocks_m}; i++) {
  if (i) barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int j = 0; j < ${blocks_n}; j++) {
    __local uint4 *first = tiles + (part * ${strip} + top) * ${pitch} + (left >> 2) + j * ${matrix_n // 4};
    kiln_matrix_store(sums[i][j], (__local float *)first, ${4 * pitch}, KILN_ROW_MAJOR);
  }
  collect(KILN_ARGS, which, (const __local float4 *)tiles, m0 + i * ${strip}, n0);
}
