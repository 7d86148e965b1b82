% -- The two products of tensor.cl through wgmma, for which four warps work together. Returns the bytes of local memory that
% -- the queries keep. They cannot stay in registers: CUDA 13's assembler may give those to the weights, though a later tile needs them.
% -- Defines `name`, which starts to add 16 steps of a product to `count` sums, or with `fresh` to replace them.
% local function instruction(name, count, left, fresh)
%   local places, sums = {}, {}
%   for i = 1, count do places[i], sums[i] = "%" .. i - 1, ('"%sf"(sums[%d])'):format(fresh and "=" or "+", i - 1) end
%   local start = ("//wgmma:wgmma.mma_async.sync.aligned.m64n%dk16.f32.f16.f16 {%s}"):format(2 * count, table.concat(places, ","))
KILN_INLINE void ${name}(float *sums, ${left} a, ulong b) {
%   if left == "ulong" then
  __asm__ volatile("${start}, %${count}, %${count + 1}, ${fresh and 0 or 1}, 1, 1, 0, 0;" : ${table.concat(sums, ", ")} : "l"(a), "l"(b));
%   else
  __asm__ volatile("${start}, {%${count},%${count + 1},%${count + 2},%${count + 3}}, %${count + 4}, 1, 1, 1, 1;"
    : ${table.concat(sums, ", ")} : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b));
%   end
}
% end
% prelude(function()
% instruction("set_scores", tile_n // 2, "ulong", true)
% instruction("add_to_scores", tile_n // 2, "ulong")
% instruction("add_to_totals", width // 2, "uint4")

// A matrix descriptor: an address, the distance between panels, that between eights of lines, and the swizzle.
KILN_INLINE ulong describe(uint tile, uint offset, uint panel_bytes, uint line_bytes) {
  return upsample(line_bytes / 2 | (line_bytes == 128 ? 1u : line_bytes == 64 ? 2u : 3u) << 30, tile / 16 + (offset / 16 | panel_bytes / 16 << 16));
}

// Keeps the compiler from moving what uses these registers past this place.
KILN_INLINE void pin(float *sums, int count) {
#pragma unroll
  for (int i = 0; i < count; i++) __asm__ volatile("" : "+f"(sums[i]) :: "memory");
}

// Their address. Taking it from the warp's first work-item shows the assembler that one register will do for all.
typedef uint held_queries;
KILN_INLINE void hold_queries(held_queries *queries, uint tile) {
  uint own = tile + get_local_id(0) / 128 * ${64 * q_tile.line};
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(own));
  *queries = own;
}

KILN_INLINE void start_scores(float *scores, const held_queries *queries, uint tile) {
  __asm__ volatile("//wgmma:wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int step = 0; step < ${depth // 16}; step++) {
    const ulong a = describe(*queries, place_in_q(0, 2 * step), 0, ${q_tile.line}), b = describe(tile, place_in_k(0, 2 * step), 0, ${k_tile.line});
    if (step == 0) set_scores(scores, a, b);
    else add_to_scores(scores, a, b);
  }
  __asm__ volatile("//wgmma:wgmma.commit_group.sync.aligned;" ::: "memory");
}

KILN_INLINE void start_totals(float *totals, uint4 *weights, uint tile) {
  pin(totals, ${width // 2});
#pragma unroll
  for (int step = 0; step < ${tile_n // 16}; step++) {
    uint x = weights[step].x, y = weights[step].y, z = weights[step].z, w = weights[step].w;
    __asm__ volatile("" : "+r"(x), "+r"(y), "+r"(z), "+r"(w) :: "memory");
    weights[step] = (uint4)(x, y, z, w);
  }
  __asm__ volatile("//wgmma:wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int step = 0; step < ${tile_n // 16}; step++)
    add_to_totals(totals, weights[step], describe(tile, step * ${16 * v_tile.line}, ${v_tile.panel}, ${v_tile.line}));
  __asm__ volatile("//wgmma:wgmma.commit_group.sync.aligned;" ::: "memory");
}

#define AWAIT_PRODUCTS() __asm__ volatile("//wgmma:wgmma.wait_group.sync.aligned 0;" ::: "memory")
#define PUBLISH_TILES() __asm__ volatile("//wgmma:fence.proxy.async.shared::cta;" ::: "memory")
% end)
% return q_tile.bytes
