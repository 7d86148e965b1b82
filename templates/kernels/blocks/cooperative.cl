% -- The product on Vulkan's cooperative matrices. The group's first 128 items turn a page of 64 weights from each of 128 rows
% -- into halves in local memory, and put stage.cl's page of src after them. There a row takes `pitch` runs. Each of `warps`
% -- sub-groups multiplies all the weights by its own rows of src.
% local product = include("kernels/blocks/product.cl", { width = 4, streams = 2 })
% local runs = include("kernels/blocks/runs.cl", { lanes = 4 })
% local down, across, steps = tile_m // warps // matrix_m, 128 // matrix_n, 64 // matrix_k
% local strip = 2 * matrix_n // 4 + 1
% prelude(function()
KILN_INLINE uint pair(float low, float high) { return as_uint((half2)((half)low, (half)high)); }
KILN_INLINE uint dequantise(uint bits, uint mask, uint magic, uint zero, uint scale, uint offset) {
  return as_uint((as_half2((bits & mask) | magic) - as_half2(zero)) * as_half2(scale) + as_half2(offset));
}
% end)
__local uint4 held[${math.max((128 + tile_m) * pitch, tile_m * strip)}];
const int lid = get_local_id(0), quad = lid >> 3 & 15, own = lid & 7, tile = get_group_id(0);
const int top = (int)get_sub_group_id() * ${tile_m // warps};
% product.locate("job")
kiln_matrix_c sums[${down}][${across}] = {0};
% product.for_each_format("(quad >> 2)", function(streams)
%   -- Past the last run, the inputs are zeros.
%   local function loads(page)
%     local list = runs.loads_of_all(streams, "4 * (quad & 3)", { ("min(8 * (%s) + own, args.runs - 1)"):format(page) })
%     for i = 0, tile_m // 16 - 1 do
%       local at = ("(tile * args.pages + min(%s, args.pages - 1)) * %d + (lid & 127) + %d"):format(page, 8 * tile_m, 128 * i)
%       list[#list + 1] = { type = "uint4", name = "x" .. i, code = ("((const __global uint4 *)args.staged.GetPtr())[%s]"):format(at) }
%     end
%     return list
%   end
%   for _, load in ipairs(loads("0")) do
  ${load.type} ${load.name} = ${load.code};
%   end
  for (int page = 0; page < args.pages; page++) {
    if (lid < 128) {
%   for i = 0, tile_m // 16 - 1 do
      held[(${128 + 16 * i} + quad) * ${pitch} + own] = x${i};
%   end
%   for j, stream in ipairs(streams) do
%     local p = runs.prefix(1, j)
%     runs.unpack(stream.format, p, "own")
%     for row = 0, 3 do
%       local function halves(i) return runs.halves(stream.format, p, row, i) end
      held[(${64 * (j - 1) + row} + 4 * quad) * ${pitch} + own] = (uint4)(${halves(0)},
        ${halves(1)},
        ${halves(2)},
        ${halves(3)});
%     end
%   end
%   for _, load in ipairs(loads("page + 1")) do
      ${load.name} = ${load.code};
%   end
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int step = 0; step < ${steps}; step++) {
      const __local uint4 *column = held + step * ${matrix_k // 8};
      kiln_matrix_a inputs[${down}];
#pragma unroll
      for (int i = 0; i < ${down}; i++)
        kiln_matrix_load(inputs[i], (const __local half *)(column + (128 + top + i * ${matrix_m}) * ${pitch}), ${8 * pitch}, KILN_ROW_MAJOR);
#pragma unroll
      for (int j = 0; j < ${across}; j++) {
        kiln_matrix_b weights;
        kiln_matrix_load(weights, (const __local half *)(column + j * ${matrix_n * pitch}), ${8 * pitch}, KILN_COLUMN_MAJOR);
#pragma unroll
        for (int i = 0; i < ${down}; i++) sums[i][j] = kiln_matrix_mma(inputs[i], weights, sums[i][j]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
% end)

% -- A matrix has no elements to reach, so the sums pass through local memory, a strip of both streams at a time.
#pragma unroll
for (int j = 0; j < ${across // 2}; j++) {
#pragma unroll
  for (int i = 0; i < ${2 * down}; i++) {
    __local uint4 *first = held + (top + i / 2 * ${matrix_m}) * ${strip} + i % 2 * ${matrix_n // 4};
    kiln_matrix_store(sums[i / 2][j + i % 2 * ${across // 2}], (__local float *)first, ${4 * strip}, KILN_ROW_MAJOR);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = lid; i < ${tile_m * matrix_n // 4}; i += (int)get_local_size(0)) {
    const int line = i / ${matrix_n // 4}, s = i & ${matrix_n // 4 - 1}, row = tile * ${tile_m} + line;
% local function sum(stream) return ("as_float4(held[line * %d + %d + s]) * args.factors.Read(row)"):format(strip, stream * matrix_n // 4) end
% product.store({ sum(0), sum(1) }, "row", ("j * %d + 4 * s"):format(matrix_n))
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}
