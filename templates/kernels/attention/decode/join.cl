% -- Defines `name`, which joins what `teams` teams have left in local memory for a slice of a row: their totals, `stride` apart, and their tops and sums.
% prelude(function()
// GLSL bounds the error of its own, and OpenCL does not.
#define EXP(x) ${backend == "opencl" and "exp2" or "native_exp2"}((x) * M_LOG2E_F)

KILN_INLINE float4 ${name}(const __local float4 *totals, int stride, const __local float2 *states, float *top, float *sum) {
  float highest = -FLT_MAX, whole = 0.0f;
  float4 total = 0.0f;
#pragma unroll
  for (int i = 0; i < ${teams}; i++) highest = max(highest, states[i].x);
#pragma unroll
  for (int i = 0; i < ${teams}; i++) {
    const float weight = EXP(states[i].x - highest);
    total += totals[i * stride] * weight, whole += states[i].y * weight;
  }
  *top = highest, *sum = whole;
  return total;
}
% end)
