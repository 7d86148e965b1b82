% -- Attention on NVIDIA's tensor cores, for heads up to `most` wide. Each warp keeps 16 rows of q, their scores and their
% -- totals in registers, while `stages` pages of keys and values pass through local memory. `core` names the instructions.
% -- Widths go in steps of 32, since copies into narrower panels cost more than the zeros do.
% local function padded(size) return (math.max(known(size) or most, 1) + 31) // 32 * 32 end
% local shared = { depth = padded("q.channels"), width = padded("v.channels"), dense = include("kernels/attention/task.cl"), lanes = 8, applied = 8 }
% local depth, width = shared.depth, shared.width
% include("kernels/attention/mask.cl", shared)
% include("kernels/attention/group.cl")
% include("kernels/attention/parts.cl", { count = width // 16, step = 4 })
% prelude(function()
// The order of keys in a tile is free. In this one, a work-item's scores are for runs of eight.
KILN_INLINE int key_of_line(int line) { return ${require("kernels.tiled.index").interleaved("line")}; }

KILN_INLINE uint swizzle(uint n, uint runs) { return (n ^ n / 8 % runs) * 16; }

KILN_INLINE void copy_run(uint to, const __global ushort *from, bool exists) {
  __asm__ volatile("{.reg .pred none; setp.eq.u32 none, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, none;}"
    :: "r"(to), "l"((ulong)from), "r"((uint)exists) : "memory");
}

KILN_INLINE uint to_halves(const float *pair) {
  uint both;
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(pair[0]), "f"(pair[1]));
  return both;
}

KILN_INLINE void put_run(uint to, const uint *pairs) {
  __asm__ volatile("st.shared.v4.b32 [%0], {%1,%2,%3,%4};" :: "r"(to), "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3]) : "memory");
}

KILN_INLINE void gather_run(uint to, const __global ushort *from, int stride, int halves) {
  uint pairs[4] = {0};
#pragma unroll
  for (int i = 0; i < 8; i++) pairs[i / 2] |= (i < halves ? (uint)from[i * stride] : 0) << i % 2 * 16;
  put_run(to, pairs);
}
% end)
% local function loader(name, lines, size)
%   return include("kernels/attention/tensor_loader.cl", { name = name, lines = lines, width = size, dense = shared.dense })
% end
% shared.q_tile, shared.k_tile, shared.v_tile = loader("q", tile_m, depth), loader("k", tile_n, depth), loader("v", tile_n, width)
% local q_bytes = include("kernels/attention/tensor_" .. core .. ".cl", shared)
% include("kernels/attention/tensor_softmax.cl", shared)
% local v_start = shared.k_tile.bytes
% local page_bytes = v_start + shared.v_tile.bytes
% prelude(function()
// The page at a key has the values from there, and the keys of the next tile. Even an empty task has one tile, of zeros.
KILN_INLINE void fetch_page(KILN_PARAMS, const attention_task *task, uint page, int key) {
  if (key + ${tile_n} < task->end_key) fetch_k(KILN_ARGS, task, page, key + ${tile_n});
  if (key == task->first_key || (key > task->first_key && key < task->end_key)) fetch_v(KILN_ARGS, task, page + ${v_start}, key);
  __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for all but the `later` pages that were started last.
#define AWAIT_PAGE(later) { __asm__ volatile("cp.async.wait_group " #later ";" ::: "memory"); PUBLISH_TILES(); barrier(CLK_LOCAL_MEM_FENCE); }

// Once every warp has left the page at `key`, starts to fill it again. Returns the next.
KILN_INLINE uint turn_page(KILN_PARAMS, const attention_task *task, uint ring, uint page, int key) {
  AWAIT_PAGE(${math.max(stages - 2, 0)});
  fetch_page(KILN_ARGS, task, page, key + ${stages * tile_n});
  return page == ring + ${(stages - 1) * page_bytes} ? ring : page + ${page_bytes};
}
% end)
__local uint4 tiles[${math.max(q_bytes + stages * page_bytes, shared.q_tile.bytes) // 16}] __attribute__((aligned(${core == "wgmma" and 1024 or 128})));
const uint q_tile = (uint)(size_t)tiles, ring = q_tile + ${q_bytes};
attention_task own, *const task = &own;
start_group(KILN_ARGS, task, piece);
const int own_row = task->first_row + get_local_id(0) / 32 * 16 + get_local_id(0) % 32 / 4;
row_pair rows;
for (int h = 0; h < 2; h++) {
  const attention_row row = locate_row(KILN_ARGS, task, own_row + 8 * h);
  rows.mask_at[h] = locate_mask(KILN_ARGS, task, row), rows.end[h] = end_of_row(KILN_ARGS, task, row);
  rows.top[h] = HAS_MASK ? -FLT_MAX : -1e16f; // Less than any product of halves.
  rows.sum[h] = 0.0f;
}
held_queries queries;
uint4 weights[${tile_n // 16}];
float scores[${tile_n // 2}], totals[${width // 2}] = {0};

fetch_q(KILN_ARGS, task, q_tile, task->first_row);
hold_queries(&queries, q_tile);
#pragma unroll 1
for (int i = 0; i < ${stages}; i++) fetch_page(KILN_ARGS, task, ring + i * ${page_bytes}, task->first_key + (i - 1) * ${tile_n});
AWAIT_PAGE(${stages - 1});
start_scores(scores, &queries, ring);
AWAIT_PRODUCTS();
pin(scores, ${tile_n // 2});
uint page = turn_page(KILN_ARGS, task, ring, ring, task->first_key - ${tile_n});

for (int key = task->first_key;; key += ${tile_n}) {
  mask_scores(KILN_ARGS, task, &rows, scores, key);
  weigh_scores(KILN_ARGS, &rows, scores);
  prepare_totals(&rows, totals, weights, scores);
% if stages == 1 then
  AWAIT_PAGE(0);
% end
  start_totals(totals, weights, page + ${v_start});
  if (key + ${tile_n} >= task->end_key) break;
  start_scores(scores, &queries, page);
  AWAIT_PRODUCTS();
  pin(scores, ${tile_n // 2});
  pin(totals, ${width // 2});
  page = turn_page(KILN_ARGS, task, ring, page, key);
}
AWAIT_PRODUCTS();
pin(totals, ${width // 2});
finish_rows(KILN_ARGS, task, &rows, totals, own_row);
