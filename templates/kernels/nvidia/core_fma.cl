% -- The portable core of product.cl. Each item sums item_m x item_n results in registers from tiles in
% -- local memory, while the next tiles are on their way. Where the group has more items than the
% -- tile needs, they split tile_k among them. `stages` is 2, or 1 to fit deeper tiles at the cost of a
% -- second barrier. All sizes are powers of two.
% local across, down = tile_n // item_n, tile_m // item_m
% local split = threads // (across * down)
% local quads_m, quads_n = item_m // 4, item_n // 4
% -- A vector along k is stored down four lines. Keeping those a quarter of the tile apart puts
% -- neighbouring items in different banks, and the order of k does not matter to the sum.
% local shuffled = (a.wide and a.along == "k") or (b.wide and b.along == "k")
% local function line_of(depth)
%   return shuffled and ("((%s) %% 4 * %d + (%s) / 4)"):format(depth, tile_k // 4, depth) or depth
% end
% local size = 0
% local sides = { { name = "a", of = a, rows = tile_m, first = "m0" },
%   { name = "b", of = b, rows = tile_n, first = "n0" } }
% for _, side in ipairs(sides) do
%   local name, lanes = side.name, side.of.wide and 4 or 1
%   side.type, side.count = side.of.wide and "float4" or "float", side.rows * tile_k // (threads * lanes)
%   if side.of.along == "k" then
%     local runs = tile_k // lanes
%     local near = math.min(runs, 8)
%     if threads < 32 * runs // near then error("tile_k is too deep for so few threads") end
%     side.pitch, side.row_step, side.k_step = side.rows + 32 // near, threads // runs, 0
const int ${name}_k = (lid % ${near} + lid / 32 % ${runs // near} * ${near}) * ${lanes};
const int ${name}_row = lid % 32 / ${near} + lid / ${32 * runs // near} * ${32 // near};
%   else
%     local runs = side.rows // lanes
%     if threads < runs then error("the tile is too wide for so few threads") end
%     side.pitch, side.row_step, side.k_step = side.rows, 0, threads // runs
const int ${name}_k = lid / ${runs}, ${name}_row = lid % ${runs} * ${lanes};
%   end
%   if side.count == 0 then error("the tile is too small for so many threads") end
%   side.start, size = size, size + tile_k * side.pitch
const int ${name}_put = ${side.start} + ${line_of(name .. "_k")} * ${side.pitch} + ${name}_row;
${side.type} ${name}_next[${side.count}];
${side.of.state} ${name}_rows[${side.count}];
#pragma unroll
for (int i = 0; i < ${side.count}; i++) {
%   side.of.locate(name .. "_rows[i]", ("%s + %s_row + i * %d"):format(side.first, name,
%     side.row_step), side.of.along == "k" and 1 or lanes)
}
% end
% local function fetch(first)
%   for _, side in ipairs(sides) do
#pragma unroll
for (int i = 0; i < ${side.count}; i++) {
  const int k = ${first} + ${side.name}_k + i * ${side.k_step};
%     side.of.find(side.name .. "_rows[i]")
    ${side.name}_next[i] = inside ? args.${side.of.object}.LoadAligned<${side.type}>(at) : (${side.type})(0.0f);
}
%   end
% end
% local function put()
%   for _, side in ipairs(sides) do
%     local next = side.name .. "_next[i]"
#pragma unroll
for (int i = 0; i < ${side.count}; i++) {
%     if side.of.along == "k" then
  __local float *to = (__local float *)tiles + page + ${side.name}_put + i * ${side.row_step};
%     else
  __local float *to = (__local float *)tiles + page + ${side.name}_put +
    ${line_of("i * " .. side.k_step)} * ${side.pitch};
%     end
%     if side.of.wide and side.of.along == "k" then
%       local apart = tile_k // 4 * side.pitch
  to[0] = ${next}.x, to[${apart}] = ${next}.y, to[${2 * apart}] = ${next}.z, to[${3 * apart}] = ${next}.w;
%     else
  *(__local ${side.type} *)to = ${next};
%     end
}
%   end
% end
% local function read(step)
#pragma unroll
for (int i = 0; i < ${quads_m}; i++)
  a_ahead[i] = tiles[page / 4 + a_get + ${step} * ${split * sides[1].pitch // 4} + i * ${down}];
#pragma unroll
for (int i = 0; i < ${quads_n}; i++)
  b_ahead[i] = tiles[page / 4 + b_get + ${step} * ${split * sides[2].pitch // 4} + i * ${across}];
% end
% local function multiply(which)
#pragma unroll
for (int n = 0; n < ${quads_m * quads_n}; n++) {
  const int i = n / ${quads_n}, j = n % ${quads_n};
  const float4 u = a_${which}[i], v = b_${which}[j];
  sums[i][0][j] += u.x * v, sums[i][1][j] += u.y * v, sums[i][2][j] += u.z * v, sums[i][3][j] += u.w * v;
}
% end
% local function list(array, count)
%   local items = {}
%   for i = 1, count do items[i] = ("%s[%d]"):format(array, i - 1) end
%   return table.concat(items, ", ")
% end
% local bytes = 4 * math.max(stages * size, split > 1 and threads * 4 * item_n or 0)
__local float4 tiles[${bytes // 16}];
% -- Items that are 1 or 2 apart read the same vector, which halves the cost of a wide local read.
% local near = math.min(across, 8)
const int part = lid / ${across * down}, item = lid % ${across * down};
const int item_x = item / 2 % ${near} + item / ${near * down} * ${near};
const int item_y = item % 2 + item / ${2 * near} % ${down // 2} * 2;
const int a_get = part * ${sides[1].pitch // 4} + item_y,
  b_get = ${sides[2].start // 4} + part * ${sides[2].pitch // 4} + item_x;
float4 sums[${quads_m}][4][${quads_n}] = {{{(float4)(0.0f)}}}, a_ahead[${quads_m}], b_ahead[${quads_n}];
int page = 0;
#pragma unroll
for (int k0 = 0; k0 <= ${tile_k}; k0 += ${tile_k}) {
% fetch("k0")
if (k0) break;
% put()
}
barrier(CLK_LOCAL_MEM_FENCE);
% read(0)
% -- A fetch is used in the next round, where the compiler cannot move it down to its use. The last
% -- step's sums wait until after the barrier, to cover the first read of the next tile.
for (int k0 = 0; k0 < ${k}; k0 += ${tile_k}) {
#pragma unroll
for (int step = 1; step < ${tile_k // split}; step++) {
% multiply("ahead")
% read("step")
}
% if stages == 2 then
page = ${size} - page;
% else
barrier(CLK_LOCAL_MEM_FENCE);
% end
% put()
% fetch("k0 + " .. 2 * tile_k)
barrier(CLK_LOCAL_MEM_FENCE);
const float4 a_last[] = {${list("a_ahead", quads_m)}}, b_last[] = {${list("b_ahead", quads_n)}};
% read(0)
% multiply("last")
}
#pragma unroll
for (int block = 0; block < ${quads_m}; block++) {
% if split > 1 then
barrier(CLK_LOCAL_MEM_FENCE);
% end
#pragma unroll
for (int i = 0; i < ${4 * quads_n}; i++) {
  const int line = item_y * 4 + i / ${quads_n}, quad = item_x + i % ${quads_n} * ${across};
  float4 value = sums[block][i / ${quads_n}][i % ${quads_n}];
% if split > 1 then
  tiles[(part * ${4 * down} + line) * ${tile_n // 4} + quad] = value;
}
%   collect("tiles", "float4", split, 4 * down, tile_n // 4, "m0 + block * " .. 4 * down)
% else
  const int row = m0 + block * ${4 * down} + line, column = n0 + quad * 4;
  if (row < ${m} && column < ${n}) {
%   store()
  }
}
% end
}
