% -- Attention as two products in local memory. `across` work-items share a row, and each has `item_m` rows. Of a tile's
% -- keys it scores four in each of `runs` runs, `tile_s` slices of the head at a time. It sums `item_s` slices of the values;
% -- wider values take more work-groups, which each find the scores again.
% local dense = include("kernels/attention/task.cl")
% include("kernels/attention/runs.cl", { dense = dense })
% local item_s = math.min(item_s, math.max(1, ((known("v.slices") or math.maxinteger // 2) + across - 1) // across))
% include("kernels/attention/group.cl")
% include("kernels/attention/parts.cl", { count = item_s, step = across })
% local down, run_keys, slab = threads // across, 4 * across, across * item_s
% local item_m, runs = tile_m // down, tile_n // run_keys
% -- Odd pitches keep neighbouring lines in different banks.
% local pitch, weights_pitch = tile_s + 1, across + 1
% prelude(function()
// Neighbouring work-items read neighbouring lines of k, and yet each gets four keys in a row.
KILN_INLINE int key_of_line(uint line) { return line / ${run_keys} * ${run_keys} + line % ${across} * 4 + line / ${across} % 4; }
KILN_INLINE float add_products(float sum, float4 a, float4 b) { return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
% end)
% local function stage(name, lines, slices, line_pitch)
%   return include("kernels/attention/tiled_stage.cl", { name = name, lines = lines, slices = slices, pitch = line_pitch, dense = dense })
% end
float4 next_q[${stage("q", tile_m, tile_s, pitch)}], next_k[${stage("k", tile_n, tile_s, pitch)}], next_v[${stage("v", run_keys, slab, slab)}];
__local float4 left[${tile_m * math.max(pitch, weights_pitch)}], right[${math.max(tile_n * pitch, run_keys * slab)}];
__local float shares[${tile_m * (across + 1)}];
__local int2 described[${tile_m}];

// Of four neighbours, two share each line of either side, which halves the passes over local memory.
const uint id = get_local_id(0);
const int x = id / 2 % ${across}, y = id / ${2 * across} * 2 + id % 2;
const int first_s = piece / args.parts * ${slab};
attention_task own, *const task = &own;
start_group(KILN_ARGS, task, piece % args.parts);
const int open_keys = end_of_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, task->first_row));
if (id < ${tile_m}) described[id] = describe_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, task->first_row + id));
float top[${item_m}], sum[${item_m}];
float4 total[${item_m}][${item_s}];
#pragma unroll
for (int i = 0; i < ${item_m}; i++) {
  top[i] = -FLT_MAX, sum[i] = 0.0f;
% if params.unroll_all then
#pragma unroll
% end
  for (int j = 0; j < ${item_s}; j++) total[i][j] = 0.0f;
}
% if early then
fetch_q(KILN_ARGS, task, next_q, task->first_row, 0);
fetch_k(KILN_ARGS, task, next_k, task->first_key, 0);
% end

for (int first_key = task->first_key; first_key < task->end_key; first_key += ${tile_n}) {
  float4 scores[${item_m}][${runs}];
#pragma unroll
  for (int i = 0; i < ${item_m * runs}; i++) scores[i / ${runs}][i % ${runs}] = 0.0f;
  for (int s = 0; s < args.q.Slices(); s += ${tile_s}) {
% if not early then
    fetch_q(KILN_ARGS, task, next_q, task->first_row, s);
    fetch_k(KILN_ARGS, task, next_k, first_key, s);
% end
    barrier(CLK_LOCAL_MEM_FENCE);
    put_q(left, next_q);
    put_k(right, next_k);
    barrier(CLK_LOCAL_MEM_FENCE);
% if early then
    // After the last slices come the first again, for the next tile.
    const bool more = s + ${tile_s} < args.q.Slices();
    fetch_q(KILN_ARGS, task, next_q, task->first_row, more ? s + ${tile_s} : 0);
    fetch_k(KILN_ARGS, task, next_k, more ? first_key : first_key + ${tile_n}, more ? s + ${tile_s} : 0);
% end
#pragma unroll ${unroll}
    for (int step = 0; step < min(args.q.Slices() - s, ${tile_s}); step++) {
#pragma unroll
      for (int j = 0; j < ${runs}; j++) {
        float4 key[4];
#pragma unroll
        for (int e = 0; e < 4; e++) key[e] = right[((4 * j + e) * ${across} + x) * ${pitch} + step];
#pragma unroll
        for (int i = 0; i < ${item_m}; i++) {
          const float4 query = left[(i * ${down} + y) * ${pitch} + step], so_far = scores[i][j];
          scores[i][j] = (float4)(add_products(so_far.x, query, key[0]), add_products(so_far.y, query, key[1]),
                                  add_products(so_far.z, query, key[2]), add_products(so_far.w, query, key[3]));
        }
      }
    }
  }
% if early then
  fetch_v(KILN_ARGS, task, next_v, first_key, first_s);
% end

#pragma unroll
  for (int i = 0; i < ${item_m * runs}; i++) scores[i / ${runs}][i % ${runs}] *= args.gain;
  if (HAS_MASK || first_key + ${tile_n} > open_keys) {
#pragma unroll
    for (int i = 0; i < ${item_m * runs}; i++)
      scores[i / ${runs}][i % ${runs}] =
        mask_run(KILN_ARGS, scores[i / ${runs}][i % ${runs}], described[i / ${runs} * ${down} + y], first_key + i % ${runs} * ${run_keys} + 4 * x);
  }
#pragma unroll
  for (int i = 0; i < ${item_m}; i++) {
    float4 highest = scores[i][0];
#pragma unroll
    for (int j = 1; j < ${runs}; j++) highest = fmax(highest, scores[i][j]);
    shares[(i * ${down} + y) * ${across + 1} + x] = largest_lane(highest);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < ${item_m}; i++) {
    float highest = top[i];
#pragma unroll
    for (int other = 0; other < ${across}; other++) highest = fmax(highest, shares[(i * ${down} + y) * ${across + 1} + other]);
    const float fade = exp2((top[i] - highest) * M_LOG2E_F);
    top[i] = highest, sum[i] *= fade;
#pragma unroll
    for (int j = 0; j < ${item_s}; j++) total[i][j] *= fade;
  }

#pragma unroll
  for (int run = 0; run < ${runs}; run++) {
    if (run > 0) barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < ${item_m}; i++) {
      const float4 weights = exp2((scores[i][run] - top[i]) * M_LOG2E_F);
      sum[i] += weights.x + weights.y + weights.z + weights.w;
      left[(i * ${down} + y) * ${weights_pitch} + x] = weights;
    }
% if not early then
    fetch_v(KILN_ARGS, task, next_v, first_key + run * ${run_keys}, first_s);
% end
    put_v(right, next_v);
    barrier(CLK_LOCAL_MEM_FENCE);
% if early then
    if (run + 1 < ${runs}) fetch_v(KILN_ARGS, task, next_v, first_key + (run + 1) * ${run_keys}, first_s);
% end
#pragma unroll ${unroll}
    for (int step = 0; step < min((task->end_key - first_key + 3) / 4 - run * ${across}, ${across}); step++) {
#pragma unroll
      for (int j = 0; j < ${item_s}; j++) {
        float4 value[4];
#pragma unroll
        for (int e = 0; e < 4; e++) value[e] = right[(4 * step + e) * ${slab} + j * ${across} + x];
#pragma unroll
        for (int i = 0; i < ${item_m}; i++) {
          const float4 weights = left[(i * ${down} + y) * ${weights_pitch} + step];
          total[i][j] = total[i][j] + weights.x * value[0] + weights.y * value[1] + weights.z * value[2] + weights.w * value[3];
        }
      }
    }
  }
}

#pragma unroll
for (int i = 0; i < ${item_m}; i++) shares[(i * ${down} + y) * ${across + 1} + x] = sum[i];
barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
for (int i = 0; i < ${item_m}; i++) {
  float whole = 0.0f;
  for (int other = 0; other < ${across}; other++) whole += shares[(i * ${down} + y) * ${across + 1} + other];
  finish_row(KILN_ARGS, task, task->first_row + i * ${down} + y, first_s + x, total[i], top[i], whole);
}
