% -- A job on a CPU, over one part of at most `tile_n` keys. A vector is a run of channels, and keys go in blocks of sixteen, whose
% -- scores are added across their lanes together.
% if backend ~= "opencl" then unsupported("a shader cannot keep tiles in private memory") end
% local rows = include("kernels/attention/decode/job.cl")
% include("kernels/cpu/cache.cl")
% local width = known("q.channels % 16 == 0") == 1 and 16 or 8
% local T, runs = types.float:vector(width), math.max(1, math.min(known("q.channels") or most, most) // width)
% local exp = require("kernels.math").exp_negative("float16")
% prelude(function()
typedef union { ${T} runs[${runs}]; float4 slices[${runs * width // 4}]; } head;
typedef union { float16 blocks[${tile_n // 16}]; float of[${tile_n}]; } line;
typedef union { ${T} of[16]; float16 packed[${width}]; } block_shares;

// Lane i of the result is the sum of the lanes of share i.
KILN_INLINE float16 add_across(const block_shares *shares) {
  float16 sums[${width}];
#pragma unroll
  for (int i = 0; i < ${width}; i++) sums[i] = shares->packed[i];
% for _, level in ipairs({ { 8, "lo", "hi" }, { 4, "s012389ab", "s4567cdef" }, { 2, "s014589cd", "s2367abef" }, { 1, "even", "odd" } }) do
%   local count, one, other = table.unpack(level)
#pragma unroll
  for (int i = 0; i < ${count < width and count or 0}; i++)
    sums[i] = (float16)(sums[2 * i].${one}, sums[2 * i + 1].${one}) + (float16)(sums[2 * i].${other}, sums[2 * i + 1].${other});
% end
  return sums[0];
}

// Turns scores into weights, and returns their top and their sum.
KILN_INLINE float2 weigh(line *scores, int count) {
  const int blocks = (count + 15) / 16;
  for (int i = count; i < 16 * blocks; i++) scores->of[i] = -INFINITY;
  float16 tops = -FLT_MAX, sums = 0.0f;
  for (int i = 0; i < blocks; i++) tops = scores->blocks[i] > tops ? scores->blocks[i] : tops;
  const float4 four = max(max(tops.lo.lo, tops.lo.hi), max(tops.hi.lo, tops.hi.hi));
  const float top = max(max(four.x, four.y), max(four.z, four.w));
  for (int i = 0; i < blocks; i++) sums += scores->blocks[i] = ${exp}(scores->blocks[i] - top);
  return (float2)(top, dot(sums.lo.lo + sums.lo.hi + sums.hi.lo + sums.hi.hi, (float4)(1.0f)));
}
% end)
attention_task own, *const task = &own;
const int row_count = start_job(KILN_ARGS, task, job, part), count = max(task->end_key - task->first_key, 0);
const int runs = args.q.Channels() / ${width};
head queries[${rows}], totals[${rows}];
line scores[${rows}];
for (int r = 0; r < ${rows}; r++)
  for (int s = 0; s < args.q.Slices(); s++) queries[r].slices[s] = scaled_query(KILN_ARGS, task, r, s), totals[r].slices[s] = 0.0f;

for (int first = 0; first < count; first += 16) {
  block_shares shares[${rows}];
  for (int i = 0; i < 16; i++) {
    const int key = task->first_key + min(first + i, count - 1), at = locate_k(KILN_ARGS, task, key);
    ${T} sums[${rows}] = {0};
#pragma unroll 8
    for (int c = 0; c < runs; c++) {
      if (c % ${32 // width} == 0) FETCH(args.k.GetPtr() + at + c * ${width} + ${ahead});
      const ${T} run = args.k.LoadAligned<${T}>(at + c * ${width});
#pragma unroll
      for (int r = 0; r < ${rows}; r++) sums[r] += queries[r].runs[c] * run;
    }
#pragma unroll
    for (int r = 0; r < ${rows}; r++) shares[r].of[i] = sums[r];
  }
  for (int r = 0; r < ${rows}; r++) scores[r].blocks[first / 16] = add_across(shares + r);
}

float2 states[${rows}];
for (int r = 0; r < ${rows}; r++) states[r] = weigh(scores + r, count);

for (int first = 0; first < count; first += 16) {
  const int at = locate_v(KILN_ARGS, task, task->first_key + first), length = min(count - first, 16);
  for (int c = 0; c < runs; c++) {
    ${T} sums[${rows}] = {0};
#pragma unroll
    for (int i = 0; i < 16; i++) {
      if (i % ${32 // width} == 0) FETCH(args.v.GetPtr() + at + (c * 16 + i) * ${width} + ${ahead});
      if (i >= length) break;
      const ${T} run = args.v.LoadAligned<${T}>(at + i * ${uniform("v.strides[-2]")} + c * ${width});
#pragma unroll
      for (int r = 0; r < ${rows}; r++) sums[r] += scores[r].of[first + i] * run;
    }
#pragma unroll
    for (int r = 0; r < ${rows}; r++) totals[r].runs[c] += sums[r];
  }
}

for (int r = 0; r < row_count; r++)
  for (int s = 0; s < args.v.Slices(); s++) finish_row(KILN_ARGS, task, task->first_row + r, s, totals[r].slices + s, states[r].x, states[r].y);
