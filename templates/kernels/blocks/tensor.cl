% -- The product on NVIDIA's tensor cores. A warp has a tile of each stream, whose weights become halves in its registers, for
% -- tile_m rows of src. Those pass through local memory in `stages` pages from stage.cl. `core` is "mma" or Hopper's "wgmma".
% -- Of a warp's items, each four share two rows of weights, and have one run of each 32.
% local product = include("kernels/blocks/product.cl", { width = 4, streams = streams })
% local runs = include("kernels/blocks/runs.cl", { lanes = 2 })
% local held, page_bytes = tile_m // 2, 128 * tile_m
% local function list(count, form, joint)
%   local items = {}
%   for i = 0, count - 1 do items[i + 1] = form:gsub("@", i) end
%   return table.concat(items, joint or ", ")
% end
% if core == "mma" then include("kernels/tiled/mma.cl", { T = "float" }) end
% prelude(function()
KILN_INLINE uint pair(float low, float high) {
  uint both;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
  return both;
}

KILN_INLINE uint dequantise(uint bits, uint mask, uint magic, uint zero, uint scale, uint offset) {
  uint both;
  __asm__("{ lop3.b32 %0, %1, %2, %3, 0xEA; sub.f16x2 %0, %0, %4; fma.rn.f16x2 %0, %0, %5, %6; }"
    : "=&r"(both) : "r"(bits), "r"(mask), "r"(magic), "r"(zero), "r"(scale), "r"(offset));
  return both;
}

KILN_INLINE void fetch_page(KILN_PARAMS, uint ring, int tile, int page) {
  if (page < args.pages) {
    const __global uint4 *from = (const __global uint4 *)args.staged.GetPtr() + ((tile * args.pages + page) * ${8 * tile_m} + (int)get_local_id(0));
#pragma unroll
    for (int i = 0; i < ${8 * tile_m}; i += 128)
      __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
        :: "r"(ring + (uint)page % ${stages} * ${page_bytes} + 16 * (i + (uint)get_local_id(0))), "l"((ulong)(from + i)) : "memory");
  }
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}
% if core == "wgmma" then

KILN_INLINE void multiply(float *sum, uint4 a, uint address) {
  __asm__ volatile("//wgmma: wgmma.mma_async.sync.aligned.m64n${tile_m}k16.f32.f16.f16 {${list(held, "%@")}}, "
    "{%${held}, %${held + 1}, %${held + 2}, %${held + 3}}, %${held + 4}, 1, 1, 1, 0;"
    : ${list(held, '"+f"(sum[@])')} : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(upsample(1u << 30 | 64, 1u << 16 | address / 16)) : "memory");
}
% end
% end)
__local uint4 pages[${stages * page_bytes // 16}] __attribute__((aligned(${core == "wgmma" and 1024 or 128})));
const uint ring = (uint)(size_t)pages;
const int warp = get_local_id(0) / 32, lane = get_local_id(0) % 32, tile = get_group_id(0);
% product.locate("job")
float sums[${product.streams}][${held}] = {{0}};
for (int page = 0; page < ${stages - 1}; page++) fetch_page(KILN_ARGS, ring, tile, page);
% product.for_each_format("warp", function(streams)
%   -- Past the last run, the inputs are zeros.
%   local function loads(page)
%     local run = "min(8 * (%s) + %d + lane %% 4, args.runs - 1)"
%     return runs.loads_of_all(streams, "lane / 4 * 2", { run:format(page, 0), run:format(page, 4) })
%   end
%   for _, load in ipairs(loads("0")) do
  ${load.type} ${load.name} = ${load.code};
%   end
#pragma unroll 1
  for (int page = 0; page < args.pages; page++) {
    uint a[${product.streams}][16];
%   for j, stream in ipairs(streams) do
%     for b = 0, 1 do
%       local p = runs.prefix(b + 1, j)
%       runs.unpack(stream.format, p, ("(%d + lane %% 4)"):format(4 * b))
%       for n = 0, 7 do
    a[${j - 1}][${8 * b + n}] = ${runs.halves(stream.format, p, n % 2, n // 2)};
%       end
%     end
%   end
%   for _, load in ipairs(loads("page + 1")) do
    ${load.name} = ${load.code};
%   end
%   for _, load in ipairs(loads("page + " .. reach)) do
    __asm__ volatile("prefetch.global.L2 [%0];" :: "l"((ulong)(args.packed.GetPtr() + (${load.line}))));
%   end
    __asm__ volatile("cp.async.wait_group ${stages - 2};" ::: "memory");
%   if core == "wgmma" then
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
%   end
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint inputs = ring + (uint)page % ${stages} * ${page_bytes};
%   if core == "wgmma" then
#pragma unroll
    for (int i = 0; i < ${16 * product.streams}; i++) __asm__ volatile("" : "+r"(a[i / 16][i % 16]) :: "memory");
    __asm__ volatile("//wgmma: wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int i = 0; i < ${4 * product.streams}; i++)
      multiply(sums[i % ${product.streams}], vload4(i / ${product.streams}, a[i % ${product.streams}]), inputs + i / ${product.streams} * 32);
    __asm__ volatile("//wgmma: wgmma.commit_group.sync.aligned;" ::: "memory");
    fetch_page(KILN_ARGS, ring, tile, page + ${stages - 1});
    __asm__ volatile("//wgmma: wgmma.wait_group.sync.aligned 0;" ::: "memory");
%     -- Only now do the sums hold their values, and only now may the weights' registers be used again.
#pragma unroll
    for (int i = 0; i < ${held * product.streams}; i++) __asm__ volatile("" : "+f"(sums[i / ${held}][i % ${held}]) :: "memory");
%   else
    fetch_page(KILN_ARGS, ring, tile, page + ${stages - 1});
#pragma unroll
    for (int i = 0; i < ${tile_m // 4}; i++) {
      const int block = i / ${tile_m // 8}, eight = i % ${tile_m // 8};
      uint b0, b1, b2, b3;
      __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(b0), "=r"(b1), "=r"(b2), "=r"(b3)
        : "r"(inputs + (8 * eight + lane % 8) * 128 + ((4 * block + lane / 8) ^ lane % 8) * 16) : "memory");
#pragma unroll
      for (int j = 0; j < ${product.streams}; j++) {
        multiply(sums[j] + 4 * eight, vload4(2 * block, a[j]), (uint2)(b0, b1));
        multiply(sums[j] + 4 * eight, vload4(2 * block + 1, a[j]), (uint2)(b2, b3));
      }
    }
%   end
  }
% end)

% -- An item has two outputs of two rows of src. It trades with the one that has the next two, for four outputs of one row.
const bool second = lane / 4 % 2;
#pragma unroll
for (int i = 0; i < ${tile_m // 8}; i++) {
  const int row = tile * ${tile_m} + 8 * i + lane % 4 * 2 + second;
  float4 results[${product.streams}];
#pragma unroll
  for (int j = 0; j < ${product.streams}; j++) {
    const float4 own = vload4(i, sums[j]);
    float low = second ? own.x : own.y, high = second ? own.z : own.w;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, 4, 31, -1; shfl.sync.bfly.b32 %1, %1, 4, 31, -1;" : "+f"(low), "+f"(high));
    results[j] = (second ? (float4)(low, high, own.y, own.w) : (float4)(own.x, own.z, low, high)) * args.factors.Read(row);
  }
% product.store({ "results[0]", "results[1]" }, "row", "16 * warp + lane / 8 * 4")
}
