% -- The core of product.cl for tensor cores since Ampere, on halves or chars. Chars must be wide and lie
% -- along k. `stages` tiles are in flight to local memory, and each warp sums item_m x item_n results. Where
% -- the group has more warps than the tile needs, they split tile_k among them. All sizes are powers of two.
% local chars = args[a.object].element.bits == 8
% local lanes, T = chars and 16 or 8, chars and "uint" or "float"
% local across, down = tile_n // item_n, tile_m // item_m
% local split = threads // (32 * across * down)
% local blocks_m, blocks_n, steps = item_m // 16, item_n // 16, tile_k // (2 * lanes * split)
% if steps == 0 then error("tile_k is too shallow for so many threads") end
% local pages = include("kernels/tiled/tensor_pages.cl", { a = a, b = b, depth = depth, lanes = lanes, interleaved = false })
% -- The sums leave in rounds, if all at once would take more than 40 KiB.
% local rounds = math.min(blocks_m, math.max(1, split * tile_m * tile_n // 8192))
% local round_blocks = blocks_m // rounds
% local drained = include("kernels/tiled/tensor_drain.cl", { T = T, split = split, rows = tile_m // rounds, partial = partial })
% prelude(function()
% for _, side in ipairs({ { "a", blocks_m, down }, { "b", blocks_n, across } }) do
%   local name, blocks, warps = table.unpack(side)
%   local tile = pages[name]
% -- An item gives ldmatrix the address of one line of the 8 x 8 matrix at `row` and `k`, which count matrices.
KILN_INLINE uint ${name}_line(uint row, uint k) {
  return ${name}_place(${tile.deep and "row" or "k"} * 8 + (uint)get_local_id(0) % 8, ${tile.deep and "k" or "row"});
}

KILN_INLINE void ${name}_read(uint page, uint line, int step, uint4 *matrices) {
#pragma unroll
  for (int i = 0; i < ${blocks}; i++) {
    const uint row = i * ${2 * warps}, k = step * ${2 * split};
    const uint apart = ${name}_place(${tile.deep and "row * 8, k" or "k * 8, row"});
    uint x, y, z, w;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4${tile.deep and "" or ".trans"}.shared.b16 {%0,%1,%2,%3}, [%4];"
      : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(page + ${tile.start} + (line ^ apart % 128) + apart / 128 * 128) : "memory");
    matrices[i] = (uint4)(x, y, z, w);
  }
}

% end
% -- Starts one group of copies, which is empty past the end.
KILN_INLINE void fetch_tiles(KILN_PARAMS, product_set which, a_loader *a_side, b_loader *b_side, uint page, int first_k) {
  if (first_k < ${depth}) fetch_page(KILN_ARGS, which, a_side, b_side, page, first_k);
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}
% end)
% include("kernels/tiled/mma.cl", { T = T })
a_loader a_side;
b_loader b_side;
a_start(KILN_ARGS, which, &a_side, m0);
b_start(KILN_ARGS, which, &b_side, n0);
const int lane = lid % 32, warp_x = lid / 32 % ${across}, warp_y = lid / ${32 * across} % ${down};
const int part = lid / ${32 * across * down};
const uint a_get = a_line(warp_y * 2 + lane / 8 % 2, part * 2 + lane / 16);
const uint b_get = b_line(warp_x * 2 + lane / 16, part * 2 + lane / 8 % 2);

__local ${T}4 tiles[${math.max(stages * pages.bytes // 16, drained)}] __attribute__((aligned(128)));
const uint base = (uint)(size_t)tiles;
uint page = base;
uint4 a_now[${blocks_m}], a_ahead[${blocks_m}], b_now[${blocks_n}], b_ahead[${blocks_n}];
${T} sums[${blocks_m}][${2 * blocks_n}][4] = {{{0}}};
#pragma unroll
for (int stage = 0; stage < ${stages}; stage++) fetch_tiles(KILN_ARGS, which, &a_side, &b_side, base + stage * ${pages.bytes}, stage * ${tile_k});
__asm__ volatile("cp.async.wait_group ${stages - 1};" ::: "memory");
barrier(CLK_LOCAL_MEM_FENCE);
a_read(page, a_get, 0, a_ahead);
b_read(page, b_get, 0, b_ahead);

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
      fetch_tiles(KILN_ARGS, which, &a_side, &b_side, page, k0 + ${stages * tile_k});
      page = page == base + ${(stages - 1) * pages.bytes} ? base : page + ${pages.bytes};
    }
    a_read(page, a_get, step % ${steps}, a_ahead);
    b_read(page, b_get, step % ${steps}, b_ahead);
#pragma unroll
    for (int i = 0; i < ${blocks_m * blocks_n * 2}; i++) {
      const int y = i / ${2 * blocks_n};
      const int x = y % 2 ? ${2 * blocks_n - 1} - i % ${2 * blocks_n} : i % ${2 * blocks_n};
      multiply(sums[y][x], a_now[y], x % 2 ? b_now[x / 2].hi : b_now[x / 2].lo);
    }
  }
}

#pragma unroll 1
for (int round = 0; round < ${rounds}; round++) {
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ${2 * blocks_m * blocks_n}; i++) {
    const int y = i / ${2 * blocks_n}, x = i % ${2 * blocks_n};
    const int line = ((part * ${round_blocks} + y % ${round_blocks}) * ${down} + warp_y) * 16;
    if (y / ${round_blocks} == round) stage_sums(tiles, line, (x / 2 * ${across} + warp_x) * 2 + x % 2, sums[y][x]);
  }
  drain(KILN_ARGS, which, tiles, m0 + round * ${tile_m // rounds}, n0);
}
