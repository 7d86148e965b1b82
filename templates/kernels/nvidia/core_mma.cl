% -- The tensor-core core of product.cl, for halves or chars. Both operands must be wide, and chars
% -- must lie along k. `stages` tiles are in flight to local memory, and each warp sums
% -- item_m x item_n results. Where the group has more warps than the tile needs, they split tile_k
% -- among them. All sizes are powers of two.
% local chars = args[a.object].element.bits == 8
% local lanes, sum, register = chars and 16 or 8, chars and "uint" or "float", chars and '"+r"' or '"+f"'
% local shape = chars and "m16n8k32.row.col.s32.s8.s8.s32" or "m16n8k16.row.col.f32.f16.f16.f32"
% local across, down = tile_n // item_n, tile_m // item_m
% local split = threads // (32 * across * down)
% local blocks_m, blocks_n, steps = item_m // 16, item_n // 16, tile_k // (2 * lanes * split)
% if steps == 0 then error("tile_k is too shallow for so many threads") end
const int lane = lid % 32, warp_x = lid / 32 % ${across}, warp_y = lid / ${32 * across} % ${down},
  part = lid / ${32 * across * down};
% -- Tiles are lines of 16-byte runs, in the operand's own direction. The place of a run in its line
% -- is XORed with the line's number, so that the eight lines of a matrix lie in different banks.
% local function place(side, line, run)
%   return ("((%s) * %d + ((%s) ^ (%s) / %d %% %d)) * 16"):format(line, side.runs, run, line,
%     math.max(1, 8 // side.runs), math.min(side.runs, 8))
% end
% local size = 0
% local sides = {
%   { name = "a", of = a, rows = tile_m, first = "m0", blocks = blocks_m, warps = down,
%     warp = "warp_y", row_half = "lane / 8 % 2", k_half = "lane / 16" },
%   { name = "b", of = b, rows = tile_n, first = "n0", blocks = blocks_n, warps = across,
%     warp = "warp_x", row_half = "lane / 16", k_half = "lane / 8 % 2" },
% }
% for _, side in ipairs(sides) do
%   local name, deep = side.name, side.of.along == "k"
%   side.runs, side.count = (deep and tile_k or side.rows) // lanes, side.rows * tile_k // (lanes * threads)
%   if side.count == 0 then error("the tile is too small for so many threads") end
%   side.line = ("lid / %d + i * %d"):format(side.runs, threads // side.runs)
%   local run = ("lid %% %d * %d"):format(side.runs, lanes)
%   side.k, side.start, size = deep and run or side.line, size, size + side.count * threads * 16
%   local row, depth = side.warp .. " * 2 + " .. side.row_half, "part * 2 + " .. side.k_half
const uint ${name}_get = ${place(side, ("(%s) * 8 + lane %% 8"):format(deep and row or depth), deep and depth or row)};
uint ${name}_put[${side.count}];
uint4 ${name}_now[${side.blocks}], ${name}_ahead[${side.blocks}];
${side.of.state} ${name}_rows[${side.count}];
#pragma unroll
for (int i = 0; i < ${side.count}; i++) {
  ${name}_put[i] = ${place(side, side.line, "lid % " .. side.runs)};
%   side.of.locate(name .. "_rows[i]", side.first .. " + " .. (deep and side.line or run),
%     deep and 1 or lanes)
}
% end
% local function fetch(first)
%   for _, side in ipairs(sides) do
#pragma unroll
for (int i = 0; i < ${side.count}; i++) {
  const int k = ${first} + ${side.k};
%     side.of.find(side.name .. "_rows[i]")
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
    :: "r"(page + ${side.start} + ${side.name}_put[i]),
    "l"((ulong)(args.${side.of.object}.GetPtr() + at)), "r"(inside ? 16 : 0) : "memory");
}
%   end
__asm__ volatile("cp.async.commit_group;" ::: "memory");
page = page == base + ${(stages - 1) * size} ? base : page + ${size};
% end
% local function wait(pending)
__asm__ volatile("cp.async.wait_group ${pending};" ::: "memory");
barrier(CLK_LOCAL_MEM_FENCE);
% end
% local function read(step)
%   for _, side in ipairs(sides) do
%     local deep = side.of.along == "k"
%     local row, depth = "i * " .. side.warps, step .. " * " .. split
#pragma unroll
for (int i = 0; i < ${side.blocks}; i++) {
  uint x, y, z, w;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4${deep and "" or ".trans"}.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
    : "r"(page + ${side.start} + (${side.name}_get ^ ${deep and depth or row} * 32) +
      ${deep and row or depth} * ${256 * side.runs}) : "memory");
  ${side.name}_ahead[i] = (uint4)(x, y, z, w);
}
%   end
% end
% local pitch = tile_n // 4 + 2
__local ${sum}4 tiles[${math.max(stages * size // 16, split * down * 16 * pitch)}] __attribute__((aligned(128)));
const uint base = (uint)(size_t)tiles;
uint page = base;
${sum} sums[${blocks_m}][${2 * blocks_n}][4] = {{{0}}};
#pragma unroll
for (int stage = 0; stage < ${stages}; stage++) {
% fetch("stage * " .. tile_k)
}
% wait(stages - 1)
% read(0)
for (int k0 = 0; k0 < ${k}; k0 += ${tile_k}) {
#pragma unroll
for (int step = 1; step <= ${steps}; step++) {
% for _, side in ipairs(sides) do
#pragma unroll
for (int i = 0; i < ${side.blocks}; i++) ${side.name}_now[i] = ${side.name}_ahead[i];
% end
if (step == ${steps}) {
% wait(stages - 2)
% fetch("k0 + " .. stages * tile_k)
}
% read("step % " .. steps)
#pragma unroll
for (int i = 0; i < ${blocks_m * blocks_n * 2}; i++) {
  const int y = i / ${2 * blocks_n};
  const int x = y % 2 ? ${2 * blocks_n - 1} - i % ${2 * blocks_n} : i % ${2 * blocks_n};
  const uint2 pair = x % 2 ? b_now[x / 2].hi : b_now[x / 2].lo;
  __asm__ volatile("mma.sync.aligned.${shape} {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
    : ${register}(sums[y][x][0]), ${register}(sums[y][x][1]), ${register}(sums[y][x][2]),
      ${register}(sums[y][x][3])
    : "r"(a_now[y].x), "r"(a_now[y].y), "r"(a_now[y].z), "r"(a_now[y].w), "r"(pair.x), "r"(pair.y));
}
}
}
#pragma unroll
for (int block = 0; block < ${blocks_m}; block++) {
% wait(0)
#pragma unroll
for (int i = 0; i < ${4 * blocks_n}; i++) {
  const int line = (part * ${down} + warp_y) * 16 + i % 2 * 8 + lane / 4;
  const int pair = (i / 4 * ${across} + warp_x) * 8 + i / 2 % 2 * 4 + lane % 4;
  ((__local ${sum}2 *)tiles)[line * ${2 * pitch} + pair] =
    (${sum}2)(sums[block][i / 2][i % 2 * 2], sums[block][i / 2][i % 2 * 2 + 1]);
}
% collect("tiles", sum .. "4", split, 16 * down, pitch, "m0 + block * " .. 16 * down)
}
