% -- The core of product.cl for a few rows, where the time goes into reading b once. b must be wide.
% -- Each item takes four columns and a share of k, straight from global memory.
% local across = tile_n // 4
% local split = threads // across
% local deep = b.along == "k"
% local lanes = deep and 4 or 1
__local float4 shares[${threads * tile_m}];
% if deep then
const int part = lid % ${split}, quad = lid / ${split};
% else
const int part = lid / ${across}, quad = lid % ${across};
% end
${a.state} a_rows[${tile_m}];
${b.state} b_rows[${lanes}];
float4 sums[${tile_m}];
#pragma unroll
for (int i = 0; i < ${tile_m}; i++) {
  sums[i] = 0.0f;
% a.locate("a_rows[i]", "m0 + i", 1)
}
#pragma unroll
for (int i = 0; i < ${lanes}; i++) {
% b.locate("b_rows[i]", "n0 + quad * 4 + i", 4 // lanes)
}
% -- A round sums what the last one loaded. Otherwise the compiler pairs each load with its sum, and
% -- they wait for memory one by one.
% local count = tile_k // (split * lanes)
% if count == 0 then error("tile_k is too shallow for so many threads") end
% local a_type = deep and "float4" or "float"
float4 b_values[${count}][${lanes}] = {{(float4)(0.0f)}};
${a_type} a_values[${count}][${tile_m}] = {{(${a_type})(0.0f)}};
for (int k0 = 0; k0 < ${k} + ${tile_k}; k0 += ${tile_k}) {
#pragma unroll
for (int i = 0; i < ${count * tile_m}; i++) {
  const int j = i / ${tile_m}, row = i % ${tile_m};
% if deep then
%   for lane = 0, 3 do
  sums[row].s${lane} += dot(a_values[j][row], b_values[j][${lane}]);
%   end
% else
  sums[row] += a_values[j][row] * b_values[j][0];
% end
}
% for _, side in ipairs({ { "b", b, lanes, "float4" }, { "a", a, tile_m, a_type } }) do
%   local name, operand, rows, type = table.unpack(side)
#pragma unroll
for (int i = 0; i < ${count * rows}; i++) {
  const int k = k0 + part * ${lanes} + i / ${rows} * ${split * lanes};
%   operand.find(("%s_rows[i %% %d]"):format(name, rows))
  ${name}_values[i / ${rows}][i % ${rows}] = inside ?
    args.${operand.object}.LoadAligned<${type}>(at) : (${type})(0.0f);
}
% end
}
% local block = tile_m * across
#pragma unroll
for (int i = 0; i < ${tile_m}; i++) shares[part * ${block} + i * ${across} + quad] = sums[i];
% local left = math.min(split, 8)
% if split > left then
barrier(CLK_LOCAL_MEM_FENCE);
for (int i = lid; i < ${left * block}; i += ${threads}) {
  float4 sum = shares[i];
  #pragma unroll
  for (int j = 1; j < ${split // left}; j++) sum += shares[i + j * ${left * block}];
  shares[i] = sum;
}
% end
% collect("shares", "float4", left, tile_m, across, "m0")
