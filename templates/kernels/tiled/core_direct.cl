% -- The tensor-core core of product.cl for a tile so narrow or so flat that its warps have little to share. Each
% -- loads its factors straight into registers, and the L1 cache serves what neighbouring windows have in common.
% -- Both operands lie along k, and b is wide. The order of k does not matter to a sum, so an item takes a whole run
% -- of 8 as its share of two products. Where the group has more warps than the tile needs, they split tile_k.
% local down = tile_m // item_m
% local split = threads // (32 * down)
% local rows, columns, steps = item_m // 8, tile_n // 8, tile_k // (32 * split)
% if steps == 0 then error("tile_k is too shallow for so many threads") end
% include("kernels/tiled/mma.cl", { T = "float" })
% local drained = include("kernels/tiled/tensor_drain.cl", { T = "float", split = split, rows = tile_m, partial = partial })
% prelude(function()
% for name, of in pairs({ a = a, b = b }) do
KILN_INLINE uint4 ${name}_run(KILN_PARAMS, product_set which, ${name}_row row, int k) {
  const __global ushort *halves = (const __global ushort *)args.${of.object}.GetPtr();
  int at;
% if of.wide then
  return ${name}_find(KILN_ARGS, which, row, k, &at) ? *(const __global uint4 *)(halves + at) : (uint4)(0);
% else
  uint bits[8];
#pragma unroll
  for (int i = 0; i < 8; i++) bits[i] = ${name}_find(KILN_ARGS, which, row, k + i, &at) ? halves[at] : 0;
  return (uint4)(bits[0], bits[2], bits[4], bits[6]) | (uint4)(bits[1], bits[3], bits[5], bits[7]) << 16;
% end
}

% end
% end)
const uint lane = (uint)lid % 32, warp_y = (uint)lid / 32 % ${down}, part = (uint)lid / ${32 * down};
a_row a_rows[${rows}];
b_row b_rows[${columns}];
#pragma unroll
for (int i = 0; i < ${rows}; i++) a_rows[i] = a_locate(KILN_ARGS, which, m0 + warp_y * ${item_m} + i * 8 + lane / 4, 1);
#pragma unroll
for (int i = 0; i < ${columns}; i++) b_rows[i] = b_locate(KILN_ARGS, which, n0 + i * 8 + lane / 4, 1);
float sums[${rows // 2}][${columns}][4] = {{{0}}};

#pragma unroll 1
for (int k0 = part * ${32 * steps}; k0 < ${depth}; k0 += ${tile_k}) {
  uint4 a_runs[${steps}][${rows}], b_runs[${steps}][${columns}];
#pragma unroll
  for (int step = 0; step < ${steps}; step++) {
    const int k = k0 + step * 32 + lane % 4 * 8;
#pragma unroll
    for (int i = 0; i < ${columns}; i++) b_runs[step][i] = b_run(KILN_ARGS, which, b_rows[i], k);
#pragma unroll
    for (int i = 0; i < ${rows}; i++) a_runs[step][i] = a_run(KILN_ARGS, which, a_rows[i], k);
  }
#pragma unroll
  for (int i = 0; i < ${steps * rows // 2 * columns}; i++) {
    const int x = i % ${columns}, y = i / ${columns} % ${rows // 2}, step = i / ${columns * rows // 2};
    const uint4 top = a_runs[step][2 * y], bottom = a_runs[step][2 * y + 1];
    multiply(sums[y][x], (uint4)(top.x, bottom.x, top.y, bottom.y), b_runs[step][x].lo);
    multiply(sums[y][x], (uint4)(top.z, bottom.z, top.w, bottom.w), b_runs[step][x].hi);
  }
}

__local float4 staged[${drained}];
#pragma unroll
for (int i = 0; i < ${rows // 2 * columns}; i++)
  stage_sums(staged, part * ${tile_m} + warp_y * ${item_m} + i / ${columns} * 16, i % ${columns}, sums[i / ${columns}][i % ${columns}]);
drain(KILN_ARGS, which, staged, m0, n0);
