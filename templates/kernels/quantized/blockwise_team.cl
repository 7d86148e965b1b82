% -- A team sums `block_rows` rows by four outputs. Its members take turns with 16 weights of each output, where they lie.
% -- A CPU keeps a sum for each of the 16, since adding across a vector is slow there.
% local S = team == 1 and "float16" or "float"
% include("kernels/quantized/blockwise.cl")
% prelude(function()
KILN_INLINE float total(float16 v) {
  const float4 quarters = v.s0123 + v.s4567 + v.s89ab + v.scdef;
  return quarters.x + quarters.y + quarters.z + quarters.w;
}
% end)
% if team == 1 then
if (s >= args.dst.Slices()) return;
% end
int starts[${block_rows}];
${S} sums[${block_rows}][4];
#pragma unroll
for (int i = 0; i < ${block_rows}; i++) {
  starts[i] = row_start(KILN_ARGS, first_row + i);
  sums[i][0] = sums[i][1] = sums[i][2] = sums[i][3] = 0.0f;
}
for (int k = 16 * member; k < args.src.Channels(); k += ${16 * team}) {
  float16 x[${block_rows}];
#pragma unroll
  for (int i = 0; i < ${block_rows}; i++) x[i] = inputs_at(KILN_ARGS, starts[i], k);
#pragma unroll
  for (int j = 0; j < 4; j++) {
    const float16 w = weights_at(KILN_ARGS, min(4 * s + j, args.outputs - 1), k);
#pragma unroll
    for (int i = 0; i < ${block_rows}; i++) sums[i][j] += ${team == 1 and "x[i] * w" or "total(x[i] * w)"};
  }
}

% if team == 1 then
float4 results[${block_rows}];
#pragma unroll
for (int i = 0; i < ${block_rows}; i++) results[i] = (float4)(total(sums[i][0]), total(sums[i][1]), total(sums[i][2]), total(sums[i][3]));
% else
__local float4 shares[${group_slices}][${block_rows}][${team + 1}];
const int own = get_local_id(1);
#pragma unroll
for (int i = 0; i < ${block_rows}; i++) shares[own][i][member] = (float4)(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
barrier(CLK_LOCAL_MEM_FENCE);
if (s >= args.dst.Slices()) return;
% end
for (int i = member; i < min(${block_rows}, args.rows - first_row); i += ${team}) {
% if team == 1 then
  const float4 value = results[i];
% else
  float4 value = 0.0f;
  for (int j = 0; j < ${team}; j++) value += shares[own][i][j];
% end
  store(KILN_ARGS, value, first_row + i, s);
}
