% -- The softmax of tensor.cl, on scores where the tensor cores leave them. Four neighbouring work-items share two rows.
% -- Of every 16 sums that one holds, those at place_of(h, 0..7) are eight keys in a run, for its row h.
% -- With no mask the scores stay unscaled, so that one fma scales, subtracts the top and changes the base.
% local runs = tile_n // 32
% prelude(function()
typedef struct { int mask_at[2], end[2]; float top[2], sum[2], fade[2]; } row_pair;

KILN_INLINE int place_of(int h, int i) { return i / 2 * 4 + 2 * h + i % 2; }

KILN_INLINE float from_neighbour(float value, int distance) {
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(value) : "r"(distance));
  return value;
}

KILN_INLINE float power_of_two(float x) {
  __asm__ volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

% if not params.maskless then
KILN_INLINE void mask_runs(KILN_PARAMS, const row_pair *rows, float *scores, int own_key, bool aligned) {
#pragma unroll
  for (int i = 0; i < ${2 * runs}; i++) {
    float *run = scores + i / 2 * 16 + i % 2 * 2;
    const int row_at = rows->mask_at[i % 2], key = own_key + i / 2 * 32;
    const float8 given = aligned ? args.mask.LoadAligned<float8>(row_at + min(key, args.keys - 8)) : read_mask(KILN_ARGS, row_at, key);
    const float8 x = apply_mask(KILN_ARGS, (float8)(run[0], run[1], run[4], run[5], run[8], run[9], run[12], run[13]) * args.gain, given);
    run[0] = x.s0, run[1] = x.s1, run[4] = x.s2, run[5] = x.s3, run[8] = x.s4, run[9] = x.s5, run[12] = x.s6, run[13] = x.s7;
  }
}
% end

KILN_INLINE void mask_scores(KILN_PARAMS, const attention_task *task, const row_pair *rows, float *scores, int first_key) {
  const int own_key = first_key + (int)get_local_id(0) % 4 * 8;
% if not params.maskless then
  // Branching here lets all the loads be in flight at once.
  if (args.mask_aligned) mask_runs(KILN_ARGS, rows, scores, own_key, true);
  else if (HAS_MASK) mask_runs(KILN_ARGS, rows, scores, own_key, false);
% end
  if (first_key + ${tile_n} > end_of_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, task->first_row))) {
#pragma unroll
    for (int i = 0; i < ${16 * runs}; i++) {
      const int h = i % 2, n = i / 2;
      if (n / 8 * 32 + n % 8 >= rows->end[h] - own_key) scores[place_of(h, n)] = -INFINITY;
    }
  }
}

// Turns scores into weights, and notes by how much the earlier totals must fade.
KILN_INLINE void weigh_scores(KILN_PARAMS, row_pair *rows, float *scores) {
  const float to_bits = args.late_gain * M_LOG2E_F;
#pragma unroll
  for (int h = 0; h < 2; h++) {
    float top = rows->top[h];
#pragma unroll
    for (int n = 0; n < ${8 * runs}; n++) top = fmax(top, scores[place_of(h, n)]);
    top = fmax(top, from_neighbour(top, 1));
    top = fmax(top, from_neighbour(top, 2));
    rows->fade[h] = power_of_two((rows->top[h] - top) * to_bits);
    rows->top[h] = top, rows->sum[h] *= rows->fade[h];
  }
  // A mask can make the top so large that only an exact difference will do.
  if (HAS_MASK) {
#pragma unroll
    for (int i = 0; i < ${16 * runs}; i++) scores[i] = power_of_two((scores[i] - rows->top[i / 2 % 2]) * M_LOG2E_F);
    __asm__ volatile("// masked");
  } else {
#pragma unroll
    for (int i = 0; i < ${16 * runs}; i++) scores[i] = power_of_two(fma(scores[i], to_bits, -rows->top[i / 2 % 2] * to_bits));
  }
#pragma unroll
  for (int i = 0; i < ${16 * runs}; i++) rows->sum[i / 2 % 2] += scores[i];
}

// Makes both sides ready for the product with the values.
KILN_INLINE void prepare_totals(const row_pair *rows, float *totals, uint4 *weights, const float *scores) {
#pragma unroll
  for (int i = 0; i < ${width // 2}; i++) totals[i] *= rows->fade[i / 2 % 2];
#pragma unroll
  for (int i = 0; i < ${2 * runs}; i++)
    weights[i] = (uint4)(to_halves(scores + 8 * i), to_halves(scores + 8 * i + 2), to_halves(scores + 8 * i + 4), to_halves(scores + 8 * i + 6));
}

// Neighbours swap pairs of totals, so that each has whole slices to write.
KILN_INLINE void finish_rows(KILN_PARAMS, const attention_task *task, const row_pair *rows, const float *totals, int first_row) {
  const int x = get_local_id(0) % 4, odd = x % 2;
#pragma unroll
  for (int h = 0; h < 2; h++) {
    float sum = rows->sum[h] + from_neighbour(rows->sum[h], 1);
    sum += from_neighbour(sum, 2);
    float4 slices[${width // 16}];
#pragma unroll
    for (int i = 0; i < ${width // 16}; i++) {
      const float *own = totals + 8 * i + 2 * h;
      const float2 low = (float2)(own[0], own[1]), high = (float2)(own[4], own[5]), given = odd ? low : high;
      const float2 taken = (float2)(from_neighbour(given.x, 1), from_neighbour(given.y, 1));
      slices[i] = (float4)(odd ? taken : low, odd ? high : taken);
    }
    finish_row(KILN_ARGS, task, first_row + 8 * h, 2 * odd + x / 2, slices, rows->top[h] * args.late_gain, sum);
  }
}
% end)
