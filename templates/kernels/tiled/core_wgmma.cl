% -- The core of product.cl for Hopper's tensor cores, which read both tiles from local memory while the items
% -- go on to fetch later ones. Each 128 items sum blocks of 64 rows by tile_n. With `overlap` 1, a tile is
% -- started before the last is finished, which holds one more page. The args.crew groups stay, and take the
% -- tiles in turn. The instructions start as comments, which the spec's `substitutions` uncover.
% local teams = threads // 128
% local blocks, held = tile_m // (64 * teams), tile_n // 2
% local pages = include("kernels/tiled/tensor_pages.cl", { a = a, b = b, depth = depth, lanes = 8 })
% local drained = include("kernels/tiled/tensor_drain.cl", { T = "float", split = 1, rows = tile_m, partial = partial })
% local ahead = stages - 1 - overlap
% local function list(form)
%   local items = {}
%   for i = 0, held - 1 do items[i + 1] = form:format(i) end
%   return table.concat(items, ", ")
% end
% prelude(function()
% -- A descriptor has the address, the bytes between panels and between groups of 8 lines, all over 16, and the swizzle.
KILN_INLINE ulong describe(uint address) { return upsample(1u << 30 | 64, ${8 * tile_k}u << 16 | address / 16); }

KILN_INLINE void multiply(float *sum, uint a_at, uint b_at) {
  __asm__ volatile("//wgmma: wgmma.mma_async.sync.aligned.m64n${tile_n}k16.f32.f16.f16 {${list("%%%d")}}, "
    "%${held}, %${held + 1}, 1, 1, 1, ${pages.a.deep and 0 or 1}, ${pages.b.deep and 0 or 1};"
    : ${list('"+f"(sum[%d])')} : "l"(describe(a_at)), "l"(describe(b_at)) : "memory");
}
% end)
% if tile_k ~= 64 then error("tile_k must be 64, which makes a line as long as the swizzle") end
% -- The first `early` pages fill for the next tile while the sums drain through the others.
% local early = a.wide and b.wide and math.max(1, math.min(ahead, stages - (16 * drained + pages.bytes - 1) // pages.bytes)) or 0
% local staging = early * pages.bytes // 16 + 64
__local float4 tiles[${math.max(stages * pages.bytes // 16 + 64, staging + drained)}];
% -- The swizzle goes by the address, so the pages start at a multiple of its period.
const uint base = ((uint)(size_t)tiles + 1023) / 1024 * 1024, team = (uint)lid / 128;
#pragma unroll
for (int stage = 0; stage < ${early}; stage++) fetch_tiles(KILN_ARGS, which, &a_side, &b_side, base + stage * ${pages.bytes}, stage * 64);

for (int job = get_group_id(0); job < args.jobs;) {
#pragma unroll
  for (int stage = ${early}; stage < ${ahead}; stage++) fetch_tiles(KILN_ARGS, which, &a_side, &b_side, base + stage * ${pages.bytes}, stage * 64);
  uint page = base, vacant = base + ${ahead * pages.bytes};
  float sums[${blocks}][${held}] = {{0}};
#pragma unroll 1
  for (int k0 = 0; k0 < ${depth}; k0 += 64) {
    __asm__ volatile("cp.async.wait_group ${ahead - 1};" ::: "memory");
    __asm__ volatile("//wgmma: fence.proxy.async.shared::cta;" ::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    __asm__ volatile("//wgmma: wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < ${4 * blocks}; i++) {
      const int step = i / ${blocks}, block = i % ${blocks};
      multiply(sums[block], page + (team * ${blocks} + block) * 8192 + step * ${pages.a.deep and 32 or 2048},
        page + ${pages.b.start} + step * ${pages.b.deep and 32 or 2048});
    }
    __asm__ volatile("//wgmma: wgmma.commit_group.sync.aligned;" ::: "memory");
    fetch_tiles(KILN_ARGS, which, &a_side, &b_side, vacant, k0 + ${ahead * 64});
    __asm__ volatile("//wgmma: wgmma.wait_group.sync.aligned ${overlap};" ::: "memory");
    page = next_page(base, page), vacant = next_page(base, vacant);
  }
  __asm__ volatile("//wgmma: wgmma.wait_group.sync.aligned 0;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ${blocks * tile_n // 8}; i++) {
    const int block = i / ${tile_n // 8}, run = i % ${tile_n // 8};
    stage_sums(tiles + ${staging}, (team * ${blocks} + block) * 64 + (uint)lid / 32 % 4 * 16, run, sums[block] + run * 4);
  }

  const product_set done = which;
  const int first_row = m0, first_column = n0;
  job += args.crew;
  if (job < args.jobs) {
    which = find_tile(KILN_ARGS, job, &m0, &n0);
    a_start(KILN_ARGS, which, &a_side, m0);
    b_start(KILN_ARGS, which, &b_side, n0);
#pragma unroll
    for (int stage = 0; stage < ${early}; stage++) fetch_tiles(KILN_ARGS, which, &a_side, &b_side, base + stage * ${pages.bytes}, stage * 64);
  }
  drain(KILN_ARGS, done, tiles + ${staging}, first_row, first_column);
  barrier(CLK_LOCAL_MEM_FENCE);
}
