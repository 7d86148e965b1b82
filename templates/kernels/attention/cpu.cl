% -- Attention on a CPU. The lanes of a vector are a strip of 16 rows, so the softmax never crosses lanes. A work-item takes its
% -- strips past each tile of keys and values, which it first copies into floats. `block` sums at a time stay in registers.
% if backend ~= "opencl" then unsupported("a shader cannot keep tiles in private memory") end
% local dense = include("kernels/attention/task.cl")
% include("kernels/attention/mask.cl", { dense = dense, lanes = 1, applied = 16 })
% local strips, exp = tile_m // 16, require("kernels.math").exp_negative("float16")
% -- With room for a last block that passes the end.
% local pitch = (math.max(known("q.channels") or most, known("v.channels") or most) + block + 3) // 4 * 4
% prelude(function()
typedef union { float16 all; float of[16]; } strip;
typedef union { int16 all; int of[16]; } int_strip;
typedef struct { strip queries[${pitch}], totals[${pitch}], top, sum; int_strip mask_at, end; } strip_state;

KILN_INLINE void start_strip(KILN_PARAMS, const attention_task *task, strip_state *self, int first_row) {
  for (int lane = 0; lane < 16; lane++) {
    const attention_row row = locate_row(KILN_ARGS, task, first_row + lane);
    self->mask_at.of[lane] = locate_mask(KILN_ARGS, task, row), self->end.of[lane] = end_of_row(KILN_ARGS, task, row);
    for (int s = 0; s < args.q.Slices(); s++) {
      const float4 slice = read_query(KILN_ARGS, task, row, s);
      strip *to = self->queries + 4 * s;
      to[0].of[lane] = slice.x, to[1].of[lane] = slice.y, to[2].of[lane] = slice.z, to[3].of[lane] = slice.w;
    }
  }
  for (int i = 0; i < args.v.Channels() + ${block}; i++) self->totals[i].all = 0.0f;
  self->top.all = -FLT_MAX, self->sum.all = 0.0f;
}

// The product of `count` strips with `block` lines of a tile, whose steps and lines lie so far apart.
KILN_INLINE void multiply(float16 *sums, const strip *strips, int count, const float *tile, int step_stride, int line_stride) {
#pragma unroll
  for (int j = 0; j < ${block}; j++) sums[j] = 0.0f;
#pragma unroll 4
  for (long i = 0; i < count; i++) {
#pragma unroll
    for (int j = 0; j < ${block}; j++) sums[j] += strips[i].all * tile[i * step_stride + j * line_stride];
  }
}

// Turns products into weights, and returns by how much the earlier totals must fade.
KILN_INLINE float16 weigh(KILN_PARAMS, strip_state *self, strip *scores, int first_key, int count) {
  strip given[${tile_n}];
  if (HAS_MASK)
    for (int lane = 0; lane < 16; lane++)
      for (int i = 0; i < count; i++) given[i].of[lane] = read_mask(KILN_ARGS, self->mask_at.of[lane], first_key + i);
  float16 top = self->top.all, sum = 0.0f;
  for (int i = 0; i < count; i++) {
    float16 score = scores[i].all * args.gain;
    if (HAS_MASK) score = apply_mask(KILN_ARGS, score, given[i].all);
    scores[i].all = score = first_key + i < self->end.all ? score : -INFINITY;
    top = score > top ? score : top;
  }
  for (int i = 0; i < count; i++) sum += scores[i].all = ${exp}(scores[i].all - top);
  const float16 fade = ${exp}(self->top.all - top);
  self->top.all = top, self->sum.all = self->sum.all * fade + sum;
  return fade;
}

KILN_INLINE void attend(KILN_PARAMS, strip_state *self, const float *keys, const float *values, int first_key, int count) {
  strip scores[${tile_n}];
  float16 sums[${block}];
  for (int i = 0; i < count; i += ${block}) {
    multiply(sums, self->queries, args.q.Channels(), keys + i * ${pitch}, 1, ${pitch});
#pragma unroll
    for (int j = 0; j < ${block}; j++) scores[i + j].all = sums[j];
  }
  const float16 fade = weigh(KILN_ARGS, self, scores, first_key, count);
  for (int i = 0; i < args.v.Channels(); i += ${block}) {
    multiply(sums, scores, count, values + i, ${pitch}, 1);
#pragma unroll
    for (int j = 0; j < ${block}; j++) self->totals[i + j].all = self->totals[i + j].all * fade + sums[j];
  }
}
% end)
attention_task own, *const task = &own;
start_task(KILN_ARGS, task, tile * ${tile_m}, 0, set);
const int rows = min(args.rows - task->first_row, ${tile_m});
strip_state strips[${strips}];
float keys[${tile_n * pitch}], values[${tile_n * pitch}];
for (int i = 0; i < rows; i += 16) start_strip(KILN_ARGS, task, strips + i / 16, task->first_row + i);

for (int first_key = 0; first_key < task->end_key; first_key += ${tile_n}) {
  const int count = min(task->end_key - first_key, ${tile_n});
  // A last block reads past the end. Leftovers there might be subnormal, and so slow.
  for (int i = 0; i < (count + ${block - 1}) / ${block} * ${block}; i++) {
    const int key = first_key + min(i, count - 1);
    for (int s = 0; s < args.k.Slices(); s++) vstore4(args.k.Read<float>(key, task->head, task->z, s, task->b), s, keys + i * ${pitch});
    for (int s = 0; s < args.v.Slices(); s++) vstore4(args.v.Read<float>(key, task->head, task->z, s, task->b), s, values + i * ${pitch});
    for (int j = 0; j < ${block}; j++) values[i * ${pitch} + args.v.Channels() + j] = 0.0f;
  }
  for (int i = 0; i < rows; i += 16) attend(KILN_ARGS, strips + i / 16, keys, values, first_key, count);
}

for (int i = 0; i < rows; i++) {
  const attention_row row = locate_row(KILN_ARGS, task, task->first_row + i);
  const int lane = i % 16;
  for (int s = 0; s < args.v.Slices(); s++) {
    const strip *from = strips[i / 16].totals + 4 * s;
    write_row(KILN_ARGS, task, row, s, (float4)(from[0].of[lane], from[1].of[lane], from[2].of[lane], from[3].of[lane]), strips[i / 16].sum.of[lane]);
  }
}
