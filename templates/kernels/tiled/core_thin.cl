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
a_row a_rows[${tile_m}];
b_row b_rows[${lanes}];
float4 sums[${tile_m}];
#pragma unroll
for (int i = 0; i < ${tile_m}; i++) {
  sums[i] = 0.0f;
  a_rows[i] = a_locate(KILN_ARGS, which, m0 + i, 1);
}
#pragma unroll
for (int i = 0; i < ${lanes}; i++) b_rows[i] = b_locate(KILN_ARGS, which, n0 + quad * 4 + i, ${4 // lanes});
% -- A round sums what the last one loaded. Otherwise the compiler pairs each load with its sum, and
% -- they wait for memory one by one.
% local count = tile_k // (split * lanes)
% if count == 0 then error("tile_k is too shallow for so many threads") end
% local a_type = deep and "float4" or "float"
float4 b_values[${count}][${lanes}] = {{(float4)(0.0f)}};
${a_type} a_values[${count}][${tile_m}] = {{(${a_type})(0.0f)}};
for (int k0 = 0; k0 < ${depth} + ${tile_k}; k0 += ${tile_k}) {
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
#pragma unroll
  for (int i = 0; i < ${count * lanes}; i++) {
    const int j = i / ${lanes}, row = i % ${lanes};
    int at;
    const bool inside = b_find(KILN_ARGS, which, b_rows[row], k0 + part * ${lanes} + j * ${split * lanes}, &at);
    b_values[j][row] = inside ? args.${b.object}.LoadAligned<float4>(at) : (float4)(0.0f);
  }
#pragma unroll
  for (int i = 0; i < ${count * tile_m}; i++) {
    const int j = i / ${tile_m}, row = i % ${tile_m};
    int at;
    const bool inside = a_find(KILN_ARGS, which, a_rows[row], k0 + part * ${lanes} + j * ${split * lanes}, &at);
    a_values[j][row] = inside ? args.${a.object}.LoadAligned<${a_type}>(at) : (${a_type})(0.0f);
  }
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
% include("kernels/tiled/collect.cl", { T = "float", split = left, rows = tile_m, pitch = across })
collect(KILN_ARGS, which, shares, m0, n0);
