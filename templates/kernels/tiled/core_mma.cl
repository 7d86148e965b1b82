% -- The tensor-core core of product.cl, for halves or chars. Both operands must be wide, and chars
% -- must lie along k. `stages` tiles are in flight to local memory, and each warp sums
% -- item_m x item_n results. Where the group has more warps than the tile needs, they split tile_k
% -- among them. All sizes are powers of two.
% local chars = args[a.object].element.bits == 8
% local lanes, T = chars and 16 or 8, chars and "uint" or "float"
% local across, down = tile_n // item_n, tile_m // item_m
% local split = threads // (32 * across * down)
% local blocks_m, blocks_n, steps = item_m // 16, item_n // 16, tile_k // (2 * lanes * split)
% if steps == 0 then error("tile_k is too shallow for so many threads") end
% local a_bytes = include("kernels/tiled/mma_loader.cl",
%   { name = "a", of = a, rows = tile_m, start = 0, blocks = blocks_m, warps = down, lanes = lanes, split = split })
% local page_bytes = a_bytes + include("kernels/tiled/mma_loader.cl",
%   { name = "b", of = b, rows = tile_n, start = a_bytes, blocks = blocks_n, warps = across, lanes = lanes, split = split })
% local pitch = tile_n // 4 + 2
% include("kernels/tiled/collect.cl", { T = T, split = split, rows = 16 * down, pitch = pitch })
% prelude(function()
% -- Starts to copy both tiles into `page`, and returns the page after it in the ring that begins at `base`.
KILN_INLINE uint fetch_tiles(KILN_PARAMS, product_set which, const a_loader *a_side, const b_loader *b_side, uint base, uint page, int first_k) {
  a_fetch(KILN_ARGS, which, a_side, page, first_k);
  b_fetch(KILN_ARGS, which, b_side, page, first_k);
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
  return page == base + ${(stages - 1) * page_bytes} ? base : page + ${page_bytes};
}

KILN_INLINE void multiply(${T} *sum, uint4 u, uint2 v) {
% if chars then
  __asm__ volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
    : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3]) : "r"(u.x), "r"(u.y), "r"(u.z), "r"(u.w), "r"(v.x), "r"(v.y));
% else
  __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
    : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3]) : "r"(u.x), "r"(u.y), "r"(u.z), "r"(u.w), "r"(v.x), "r"(v.y));
% end
}
% end)
const int lane = lid % 32, warp_x = lid / 32 % ${across}, warp_y = lid / ${32 * across} % ${down};
const int part = lid / ${32 * across * down};
a_loader a_side;
b_loader b_side;
a_start(KILN_ARGS, which, &a_side, m0, warp_y * 2 + lane / 8 % 2, part * 2 + lane / 16);
b_start(KILN_ARGS, which, &b_side, n0, warp_x * 2 + lane / 16, part * 2 + lane / 8 % 2);

__local ${T}4 tiles[${math.max(stages * page_bytes // 16, split * down * 16 * pitch)}] __attribute__((aligned(128)));
const uint base = (uint)(size_t)tiles;
uint page = base;
uint4 a_now[${blocks_m}], a_ahead[${blocks_m}], b_now[${blocks_n}], b_ahead[${blocks_n}];
${T} sums[${blocks_m}][${2 * blocks_n}][4] = {{{0}}};
#pragma unroll
for (int stage = 0; stage < ${stages}; stage++) page = fetch_tiles(KILN_ARGS, which, &a_side, &b_side, base, page, stage * ${tile_k});
__asm__ volatile("cp.async.wait_group ${stages - 1};" ::: "memory");
barrier(CLK_LOCAL_MEM_FENCE);
a_read(&a_side, page, 0, a_ahead);
b_read(&b_side, page, 0, b_ahead);

for (int k0 = 0; k0 < ${depth}; k0 += ${tile_k}) {
#pragma unroll
  for (int step = 1; step <= ${steps}; step++) {
#pragma unroll
    for (int i = 0; i < ${blocks_m}; i++) a_now[i] = a_ahead[i];
#pragma unroll
    for (int i = 0; i < ${blocks_n}; i++) b_now[i] = b_ahead[i];
    if (step == ${steps}) {
      __asm__ volatile("cp.async.wait_group ${stages - 2};" ::: "memory");
      barrier(CLK_LOCAL_MEM_FENCE);
      page = fetch_tiles(KILN_ARGS, which, &a_side, &b_side, base, page, k0 + ${stages * tile_k});
    }
    a_read(&a_side, page, step % ${steps}, a_ahead);
    b_read(&b_side, page, step % ${steps}, b_ahead);
#pragma unroll
    for (int i = 0; i < ${blocks_m * blocks_n * 2}; i++) {
      const int y = i / ${2 * blocks_n};
      const int x = y % 2 ? ${2 * blocks_n - 1} - i % ${2 * blocks_n} : i % ${2 * blocks_n};
      multiply(sums[y][x], a_now[y], x % 2 ? b_now[x / 2].hi : b_now[x / 2].lo);
    }
  }
}

#pragma unroll
for (int block = 0; block < ${blocks_m}; block++) {
  __asm__ volatile("cp.async.wait_group 0;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ${4 * blocks_n}; i++) {
    const int line = (part * ${down} + warp_y) * 16 + i % 2 * 8 + lane / 4;
    const int pair = (i / 4 * ${across} + warp_x) * 8 + i / 2 % 2 * 4 + lane % 4;
    ((__local ${T}2 *)tiles)[line * ${2 * pitch} + pair] = (${T}2)(sums[block][i / 2][i % 2 * 2], sums[block][i / 2][i % 2 * 2 + 1]);
  }
  collect(KILN_ARGS, which, tiles, m0 + block * ${16 * down}, n0);
}
