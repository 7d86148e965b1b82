% -- The portable core of product.cl. Each item sums item_m x item_n results in registers from tiles in
% -- local memory, while the next tiles are on their way. Where the group has more items than the
% -- tile needs, they split tile_k among them. `stages` is 2, or 1 to fit deeper tiles at the cost of a
% -- second barrier. All sizes are powers of two.
% local across, down = tile_n // item_n, tile_m // item_m
% local split = threads // (across * down)
% local quads_m, quads_n = item_m // 4, item_n // 4
% prelude(function()
% if (a.wide and a.along == "k") or (b.wide and b.along == "k") then
% -- A vector along k is stored down four lines. Keeping those a quarter of the tile apart puts
% -- neighbouring items in different banks, and the order of k does not matter to the sum.
KILN_INLINE int line_of(int k) { return k % 4 * ${tile_k // 4} + k / 4; }
% else
KILN_INLINE int line_of(int k) { return k; }
% end
% end)
% local a_pitch = include("kernels/tiled/fma_loader.cl", { name = "a", of = a, rows = tile_m, start = 0 })
% local b_start = tile_k * a_pitch
% local b_pitch = include("kernels/tiled/fma_loader.cl", { name = "b", of = b, rows = tile_n, start = b_start })
% local page_size = b_start + tile_k * b_pitch
% prelude(function()
% -- What an item multiplies at one k.
typedef struct { float4 a[${quads_m}], b[${quads_n}]; } factors;

KILN_INLINE void read_factors(factors *f, const __local float4 *tiles, int a_at, int b_at, int step) {
#pragma unroll
  for (int i = 0; i < ${quads_m}; i++) f->a[i] = tiles[a_at + step * ${split * a_pitch // 4} + i * ${down}];
#pragma unroll
  for (int i = 0; i < ${quads_n}; i++) f->b[i] = tiles[b_at + step * ${split * b_pitch // 4} + i * ${across}];
}

KILN_INLINE void multiply(float4 (*sums)[4][${quads_n}], const factors *f) {
#pragma unroll
  for (int n = 0; n < ${quads_m * quads_n}; n++) {
    const int i = n / ${quads_n}, j = n % ${quads_n};
    const float4 u = f->a[i], v = f->b[j];
    sums[i][0][j] += u.x * v, sums[i][1][j] += u.y * v, sums[i][2][j] += u.z * v, sums[i][3][j] += u.w * v;
  }
}
% end)
__local float4 tiles[${math.max(stages * page_size // 4, split > 1 and threads * item_n or 0)}];
a_loader a_side;
b_loader b_side;
a_start(KILN_ARGS, which, &a_side, m0);
b_start(KILN_ARGS, which, &b_side, n0);

% -- Items that are 1 or 2 apart read the same vector, which halves the cost of a wide local read.
% local near = math.min(across, 8)
const int part = lid / ${across * down}, item = lid % ${across * down};
const int item_x = item / 2 % ${near} + item / ${near * down} * ${near};
const int item_y = item % 2 + item / ${2 * near} % ${down // 2} * 2;
const int a_get = part * ${a_pitch // 4} + item_y, b_get = ${b_start // 4} + part * ${b_pitch // 4} + item_x;
float4 sums[${quads_m}][4][${quads_n}] = {{{(float4)(0.0f)}}};
factors ahead = {{(float4)(0.0f)}, {(float4)(0.0f)}};
int page = 0;
% -- A fetch is used in the next round, where the compiler cannot move it down to its use. The last step's
% -- sums wait until after the barrier, to cover the first read of the next tile.
% local function turn_page(next_k, is_first)
%   if stages == 2 then
  page = ${page_size} - page;
%   elseif not is_first then
  barrier(CLK_LOCAL_MEM_FENCE);
%   end
  a_put(&a_side, (__local float *)tiles + page);
  b_put(&b_side, (__local float *)tiles + page);
  a_fetch(KILN_ARGS, which, &a_side, ${next_k});
  b_fetch(KILN_ARGS, which, &b_side, ${next_k});
  barrier(CLK_LOCAL_MEM_FENCE);
%   if not is_first then
  const factors last = ahead;
%   end
  read_factors(&ahead, tiles, page / 4 + a_get, page / 4 + b_get, 0);
%   if not is_first then
  multiply(sums, &last);
%   end
% end
% local function read_page()
#pragma unroll
  for (int step = 1; step < ${tile_k // split}; step++) {
    multiply(sums, &ahead);
    read_factors(&ahead, tiles, page / 4 + a_get, page / 4 + b_get, step);
  }
% end
a_fetch(KILN_ARGS, which, &a_side, 0);
b_fetch(KILN_ARGS, which, &b_side, 0);

% -- The two loops differ only in where a round starts. AMD's OpenCL compiler moves sums down past a fetch's
% -- branches, and spills their factors. NVIDIA's for shaders waits for a fetch that sums follow in its round.
% if backend == "opencl" then
%   if known("reduction < 256 * phases") == 1 and class.sinks_sums then
#pragma unroll 1
%   end
for (int k0 = 0; k0 < ${depth}; k0 += ${tile_k}) {
%   turn_page("k0 + " .. tile_k)
%   read_page()
}
multiply(sums, &ahead);
% else
%   turn_page(tile_k, true)
for (int k0 = 0; k0 < ${depth}; k0 += ${tile_k}) {
%   read_page()
%   turn_page("k0 + " .. 2 * tile_k)
}
% end

% if split > 1 then
%   include("kernels/tiled/collect.cl", { T = "float", split = split, rows = 4 * down, pitch = tile_n // 4 })
#pragma unroll
for (int block = 0; block < ${quads_m}; block++) {
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ${4 * quads_n}; i++) {
    const int line = item_y * 4 + i / ${quads_n}, quad = item_x + i % ${quads_n} * ${across};
    tiles[(part * ${4 * down} + line) * ${tile_n // 4} + quad] = sums[block][i / ${quads_n}][i % ${quads_n}];
  }
  collect(KILN_ARGS, which, tiles, m0 + block * ${4 * down}, n0);
}
% else
#pragma unroll
for (int block = 0; block < ${quads_m}; block++) {
#pragma unroll
  for (int i = 0; i < ${4 * quads_n}; i++) {
    const int line = item_y * 4 + i / ${quads_n}, quad = item_x + i % ${quads_n} * ${across};
    const int row = m0 + block * ${4 * down} + line, column = n0 + quad * 4;
    if (row < args.rows && column < args.columns)
      store_sums(KILN_ARGS, which, sums[block][i / ${quads_n}][i % ${quads_n}], row, column);
  }
}
% end
