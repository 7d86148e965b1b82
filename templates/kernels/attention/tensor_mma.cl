% -- The two products of tensor.cl through mma.sync, in which each warp works alone and nothing is left in flight.
% -- Returns the bytes of local memory that the queries keep: none, since they move to registers.
% prelude(function()
typedef struct { uint4 step[${depth // 16}]; } held_queries;

% for name, suffix in pairs({ read_matrices = "", read_transposed = ".trans" }) do
KILN_INLINE uint4 ${name}(uint place) {
  uint x, y, z, w;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4${suffix}.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(place) : "memory");
  return (uint4)(x, y, z, w);
}
% end

KILN_INLINE void hold_queries(held_queries *queries, uint tile) {
  const uint id = get_local_id(0);
  __asm__ volatile("cp.async.wait_all;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ${depth // 16}; i++) queries->step[i] = read_matrices(tile + place_in_q(id / 32 * 16 + id % 16, 2 * i + id / 16 % 2));
  barrier(CLK_LOCAL_MEM_FENCE);
}

KILN_INLINE void multiply(float *sum, uint4 a, uint2 b) {
  __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
    : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3]) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

KILN_INLINE void start_scores(float *scores, const held_queries *queries, uint tile) {
  const uint lane = get_local_id(0) % 32;
#pragma unroll
  for (int i = 0; i < ${tile_n // 2}; i++) scores[i] = 0.0f;
#pragma unroll
  for (int i = 0; i < ${depth // 16 * tile_n // 16}; i++) {
    const int step = i / ${tile_n // 16}, block = i % ${tile_n // 16};
    const uint4 keys = read_matrices(tile + place_in_k(lane / 16 * 8 + lane % 8, 2 * step + lane / 8 % 2) + block * ${16 * k_tile.line});
    multiply(scores + 8 * block, queries->step[step], keys.lo);
    multiply(scores + 8 * block + 4, queries->step[step], keys.hi);
  }
}

KILN_INLINE void start_totals(float *totals, const uint4 *weights, uint tile) {
  const uint lane = get_local_id(0) % 32;
#pragma unroll
  for (int i = 0; i < ${tile_n // 16 * width // 16}; i++) {
    const int step = i / ${width // 16}, block = i % ${width // 16};
    const uint4 values = read_transposed(tile + place_in_v(lane % 16, 2 * block + lane / 16) + step * ${16 * v_tile.line});
    multiply(totals + 8 * block, weights[step], values.lo);
    multiply(totals + 8 * block + 4, weights[step], values.hi);
  }
}

#define pin(sums, count)
#define AWAIT_PRODUCTS()
#define PUBLISH_TILES()
% end)
% return 0
