% -- A job in few registers, as phones need. A work-group takes one part of at most `tile_n` keys through three phases, and carries
% -- only local memory from one to the next. A work-item scores a key for all rows, then weighs some of one row's scores, and then
% -- sums a slice of its team's values for all rows.
% local rows = include("kernels/attention/decode/job.cl")
% local slices = math.max(1, math.min(known("q.slices") or most, most // 4))
% local pitch, teams = rows > 4 and 8 or 4, threads // slices
__local float4 staged[${math.max(rows * slices, threads)}];
__local float scores[${tile_n * pitch}], tops[${threads}], sums[${threads}];
const int id = get_local_id(0);
attention_task own, *const task = &own;
const int row_count = start_job(KILN_ARGS, task, get_group_id(0), get_group_id(1)), count = task->end_key - task->first_key;
for (int i = id; i < ${rows * slices}; i += ${threads})
  staged[i] = scaled_query(KILN_ARGS, task, i % ${rows}, min(i / ${rows}, args.q.Slices() - 1));
barrier(CLK_LOCAL_MEM_FENCE);

for (int i = id; i < count; i += ${threads}) {
  const int at = locate_k(KILN_ARGS, task, task->first_key + i);
% for r = 0, pitch - 1 do
  float score${r} = 0.0f;
% end
#pragma unroll 1
  for (int s = 0; s < args.q.Slices(); s += 2) {
    const float8 key = args.k.LoadAligned<float8>(at + 4 * s);
% for r = 0, rows - 1 do
    score${r} += dot(staged[s * ${rows} + ${r}], key.lo) + dot(staged[s * ${rows} + ${rows + r}], key.hi);
% end
  }
% for r = 0, pitch - 1 do
  scores[i * ${pitch} + ${r}] = score${r};
% end
}
barrier(CLK_LOCAL_MEM_FENCE);

float top = -FLT_MAX, sum = 0.0f;
for (int i = id; i < count * ${pitch}; i += ${threads}) top = fmax(top, scores[i]);
tops[id] = top;
barrier(CLK_LOCAL_MEM_FENCE);
for (int i = id % ${pitch}; i < ${threads}; i += ${pitch}) top = fmax(top, tops[i]);
for (int i = id; i < count * ${pitch}; i += ${threads}) sum += scores[i] = exp2((scores[i] - top) * M_LOG2E_F);
sums[id] = sum;
barrier(CLK_LOCAL_MEM_FENCE);
if (id < ${rows}) {
  for (int i = id + ${pitch}; i < ${threads}; i += ${pitch}) sum += sums[i];
  tops[id] = top, sums[id] = sum;
}

const int s = id % ${slices}, team = id / ${slices};
% for r = 0, rows - 1 do
float4 total${r} = 0.0f;
% end
if (team < ${teams} && s < args.v.Slices()) {
  for (int i = team; i < count; i += ${teams}) {
    const float4 value = args.v.LoadAligned<float4>(locate_v(KILN_ARGS, task, task->first_key + i) + 4 * s);
% for r = 0, rows - 1 do
    total${r} += scores[i * ${pitch} + ${r}] * value;
% end
  }
}

% for r = 0, rows - 1 do
staged[id] = total${r};
barrier(CLK_LOCAL_MEM_FENCE);
if (team == 0 && ${r} < row_count) {
  for (int i = 1; i < ${teams}; i++) total${r} += staged[i * ${slices} + s];
  finish_row(KILN_ARGS, task, task->first_row + ${r}, s, &total${r}, tops[${r}], sums[${r}]);
}
barrier(CLK_LOCAL_MEM_FENCE);
% end
