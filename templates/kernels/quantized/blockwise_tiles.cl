% -- A group of 128 sums 64 rows by 64 outputs, 8 x 4 to an item. In each round an item brings 16 inputs and 16 weights
% -- to local memory, where a line holds one k, and fetches its next while it multiplies.
% include("kernels/quantized/blockwise.cl")
__local float4 inputs[32][16], weights[32][16];
const int item = get_local_id(0), across = item % 16, down = item / 16, own = item % 64, own_k = item / 64 * 16;
const int first_row = tile * 64, first_output = get_group_id(0) * 64, depth = args.src.Channels();
const int start = row_start(KILN_ARGS, first_row + own), output = min(first_output + own, args.outputs - 1);
float4 sums[8];
#pragma unroll
for (int i = 0; i < 8; i++) sums[i] = 0.0f;
float16 x = 0.0f, w = 0.0f;
if (own_k < depth) x = inputs_at(KILN_ARGS, start, own_k), w = weights_at(KILN_ARGS, output, own_k);

for (int first = 0; first < depth; first += 32) {
  barrier(CLK_LOCAL_MEM_FENCE);
% for lane = 0, 15 do
%   local at, part = ("(own_k + %d) * 64 + own"):format(lane), ("s%x"):format(lane)
  ((__local float *)inputs)[${at}] = x.${part}, ((__local float *)weights)[${at}] = w.${part};
% end
  barrier(CLK_LOCAL_MEM_FENCE);
  const int next = first + 32 + own_k;
  x = w = 0.0f;
  if (next < depth) x = inputs_at(KILN_ARGS, start, next), w = weights_at(KILN_ARGS, output, next);
#pragma unroll
  for (int k = 0; k < 32; k++) {
    const float4 top = inputs[k][2 * down], bottom = inputs[k][2 * down + 1], four = weights[k][across];
% for i = 0, 3 do
    sums[${i}] += top.s${i} * four, sums[${i + 4}] += bottom.s${i} * four;
% end
  }
}
const int s = first_output / 4 + across;
#pragma unroll
for (int i = 0; i < 8; i++)
  if (first_row + 8 * down + i < args.rows && s < args.dst.Slices()) store(KILN_ARGS, sums[i], first_row + 8 * down + i, s);
