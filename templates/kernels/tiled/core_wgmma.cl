% -- The core of product.cl for Hopper's tensor cores, which read both tiles from local memory. The group's first
% -- `loaders` items only fill pages, and run on into the next tile. The others, in teams of 128, sum blocks of 64 rows by
% -- tile_n. With `alternate`, two teams have a tile each, so that one multiplies while the other stores.
% -- The args.crew groups stay, `resident` to a compute unit, and take the tiles in turn. Instructions that
% -- need the target sm_90a start as comments, which the spec's `substitutions` uncover.
% local teams = (threads - loaders) // 128
% local sharers = params.alternate and 1 or teams
% local blocks, held = tile_m // (64 * sharers), tile_n // 2
% if tile_k ~= 64 then error("tile_k must be 64, which makes a line as long as the swizzle") end
% local interleaved = b.along ~= "row" and b.wide
% local pages = include("kernels/tiled/tensor_pages.cl", { a = a, b = b, depth = depth, lanes = 8, threads = loaders, interleaved = interleaved })
% local drained = include("kernels/tiled/wgmma_store.cl", { partial = partial, interleaved = interleaved })
% include("kernels/tiled/ring.cl")
% -- Where the sums take most of the registers, the loaders give up some of theirs.
% local spare = blocks * held >= 96 and (resident == 1 and 88 or 72)
% local registers = spare and math.min(232, (8192 // (resident * threads) * threads - spare // 8 * loaders) // (128 * teams) * 8)
% local gathers = not (a.wide and b.wide)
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
% -- The swizzle goes by the address, so the pages start at a multiple of its period.
% local staging = stages * pages.bytes // 16
% local gates = staging + 4 * teams * drained
__local float4 tiles[${gates + stages}] __attribute__((aligned(1024)));
const uint base = (uint)(size_t)tiles;
ring now = {base + ${16 * gates}, 0, 0};
for (int stage = 0; lid == 0 && stage < ${stages}; stage++) {
  gate_expect(full_gate((ring){now.gates, stage, 0}), ${gathers and 2 * loaders or loaders});
  gate_expect(free_gate((ring){now.gates, stage, 0}), ${4 * sharers});
}
barrier(CLK_LOCAL_MEM_FENCE);
% -- The compiler then knows that all items of a warp take one role.
int warp;
__asm__ volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(warp) : "r"((lid - ${loaders}) >> 5));

if (warp < 0) {
% if spare then
  __asm__ volatile("//wgmma: setmaxnreg.dec.sync.aligned.u32 ${spare};");
% end
  for (int job = get_group_id(0); job < args.jobs; job += args.crew) {
    which = find_tile(KILN_ARGS, job, &m0, &n0);
    a_loader a_side;
    b_loader b_side;
    a_start(KILN_ARGS, which, &a_side, m0);
    b_start(KILN_ARGS, which, &b_side, n0);
#pragma unroll 1
    for (int k0 = 0; k0 < ${depth}; k0 += 64, now = ring_next(now)) {
      gate_wait(free_gate(now), now.lap ^ 1);
% if b.along == "slab" then
      b_side.gate = full_gate(now);
% end
      fetch_page(KILN_ARGS, which, &a_side, &b_side, base + now.stage * ${pages.bytes}, k0);
      gate_arrive_after_copies(full_gate(now));
% if gathers then
      gate_arrive(full_gate(now));
% end
    }
  }
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
  return;
}

% if spare then
__asm__ volatile("//wgmma: setmaxnreg.inc.sync.aligned.u32 ${registers};");
% end
const int team = warp / 4, first_block = team % ${sharers} * ${blocks};
for (int job = get_group_id(0), turn = 0; job < args.jobs; job += args.crew, turn++) {
  which = find_tile(KILN_ARGS, job, &m0, &n0);
% if params.alternate then
  if (turn % 2 != team) {
    for (int k0 = 0; k0 < ${depth}; k0 += 64) now = ring_next(now);
    continue;
  }
% end
  float sums[${blocks}][${held}];
#pragma unroll
  for (int block = 0; block < ${blocks}; block++) start_block(KILN_ARGS, which, sums[block], n0);
% if params.alternate then
% -- A gate tells only odd laps from even, so a team may not wait at one until the other has had its last page.
  if (turn) __asm__ volatile("bar.sync %0, 256;" :: "r"(1 + team) : "memory");
% end
  uint in_use = 0; // The gate of the page that the tensor cores may still be reading.
#pragma unroll 1
  for (int k0 = 0; k0 < ${depth}; k0 += 64, now = ring_next(now)) {
    const uint page = base + now.stage * ${pages.bytes};
    gate_wait(full_gate(now), now.lap);
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __asm__ volatile("//wgmma: wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < ${4 * blocks}; i++) {
      const int step = i / ${blocks}, block = i % ${blocks};
      multiply(sums[block], page + (first_block + block) * 8192 + step * ${pages.a.deep and 32 or 2048},
        page + ${pages.b.start} + step * ${pages.b.deep and 32 or 2048});
    }
    __asm__ volatile("//wgmma: wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
    if (in_use && lid % 32 == 0) gate_arrive(in_use);
    in_use = free_gate(now);
  }
% if params.alternate then
  if (job + args.crew < args.jobs) __asm__ volatile("bar.arrive %0, 256;" :: "r"(2 - team) : "memory");
% end
  __asm__ volatile("//wgmma: wgmma.wait_group.sync.aligned 0;" ::: "memory");
% -- Only now do the sums hold their values, so the compiler must not move their uses up.
#pragma unroll
  for (int i = 0; i < ${blocks * held}; i++) __asm__ volatile("" : "+f"(sums[i / ${held}][i % ${held}]));
  if (in_use && lid % 32 == 0) gate_arrive(in_use);

#pragma unroll
  for (int block = 0; block < ${blocks}; block++)
    store_block(KILN_ARGS, which, sums[block], tiles + ${staging} + warp * ${drained}, m0 + (first_block + block) * 64 + warp % 4 * 16, n0);
}
