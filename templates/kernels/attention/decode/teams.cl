% -- A job on a desktop GPU. A team of `lanes` work-items takes four keys at a time, and each member eight of their channels, for
% -- which it keeps every row's query and total in registers. One work-item for each row of each team adds up the members' shares of
% -- the scores, and keeps that softmax. The teams meet only at the end.
% -- With `whole`, the job is one row over all its keys. Its teams are then many, so they first meet in squads of `fan`.
% local threads = params.whole and head_threads or threads
% local rows, teams, pitch = include("kernels/attention/decode/job.cl"), threads // lanes, lanes + 1
% local squads = params.whole and teams > fan and teams // fan or 1
% include("kernels/attention/decode/join.cl", { name = "join_teams", teams = teams // squads })
% if squads > 1 then include("kernels/attention/decode/join.cl", { name = "join_squads", teams = squads }) end
% prelude(function()
% for _, name in ipairs({ "k", "v" }) do
KILN_INLINE void fetch_${name}(KILN_PARAMS, const attention_task *task, uint4 *held, int key, int run) {
#pragma unroll
  for (int i = 0; i < 4; i++)
    held[i] = *(const __global uint4 *)(args.${name}.GetPtr() + (locate_${name}(KILN_ARGS, task, min(key + i, task->end_key - 1)) + 8 * run));
}
% end

KILN_INLINE float8 widen(uint4 halves) { return vload_half8(0, (const half *)&halves); }

KILN_INLINE float product(float8 a, float8 b) {
  return a.s0 * b.s0 + a.s1 * b.s1 + a.s2 * b.s2 + a.s3 * b.s3 + a.s4 * b.s4 + a.s5 * b.s5 + a.s6 * b.s6 + a.s7 * b.s7;
}
% end)
__local float4 shares[${2 * rows * threads}], weights[${rows * teams}];
__local float fades[${rows * teams}];
__local float2 states[${rows * teams}];
const int id = get_local_id(0), lane = (uint)id % ${lanes}, team = (uint)id / ${lanes};
const int run = min(lane, args.q.Channels() / 8 - 1);
attention_task own, *const task = &own;
const int row_count = start_job(KILN_ARGS, task, get_group_id(0), get_group_id(1));

// A barrier stands between the use of these and their next load. Else the compiler loads into spare registers, and waits to copy them.
uint4 keys[4], values[4];
fetch_k(KILN_ARGS, task, keys, task->first_key + 4 * team, run);
float8 query[${rows}], total[${rows}];
#pragma unroll
for (int r = 0; r < ${rows}; r++) {
  const attention_row row = locate_row(KILN_ARGS, task, task->first_row + r);
  query[r] = (float8)(read_query(KILN_ARGS, task, row, 2 * run), read_query(KILN_ARGS, task, row, 2 * run + 1));
  total[r] = 0.0f;
}
float top = -FLT_MAX, sum = 0.0f;

for (int first_key = task->first_key; first_key < task->end_key; first_key += ${4 * teams}) {
  const int key = first_key + 4 * team, next = key + ${4 * teams};
  fetch_v(KILN_ARGS, task, values, key, run);
  if (key < task->end_key && lane < args.q.Channels() / 8) {
    const float8 k0 = widen(keys[0]), k1 = widen(keys[1]), k2 = widen(keys[2]), k3 = widen(keys[3]);
#pragma unroll
    for (int r = 0; r < ${rows}; r++)
      shares[(r * ${teams} + team) * ${pitch} + lane] = (float4)(product(query[r], k0), product(query[r], k1), product(query[r], k2), product(query[r], k3));
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (next < task->end_key) fetch_k(KILN_ARGS, task, keys, next, run);
  const int left = task->end_key - first_key - 4 * (int)((uint)id % ${teams});
  if (id < ${rows * teams} && left > 0) {
    float4 scores = 0.0f;
#pragma unroll
    for (int i = 0; i < ${lanes}; i++)
      if (i < args.q.Channels() / 8) scores += shares[id * ${pitch} + i];
    scores = (int4)(0, 1, 2, 3) < left ? scores * args.gain : -INFINITY;
    const float highest = fmax(fmax(top, scores.x), fmax(scores.y, fmax(scores.z, scores.w))), fade = EXP(top - highest);
    const float4 weight = EXP(scores - highest);
    weights[id] = weight, fades[id] = fade;
    top = highest, sum = sum * fade + (weight.x + weight.y + weight.z + weight.w);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (key < task->end_key) {
    const float8 v0 = widen(values[0]), v1 = widen(values[1]), v2 = widen(values[2]), v3 = widen(values[3]);
#pragma unroll
    for (int r = 0; r < ${rows}; r++) {
      const float4 weight = weights[r * ${teams} + team];
      total[r] = total[r] * fades[r * ${teams} + team] + weight.x * v0 + weight.y * v1 + weight.z * v2 + weight.w * v3;
    }
  }
}

#pragma unroll
for (int r = 0; r < ${rows}; r++) shares[2 * r * ${threads} + id] = total[r].lo, shares[(2 * r + 1) * ${threads} + id] = total[r].hi;
if (id < ${rows * teams}) states[id] = (float2)(top, sum);
barrier(CLK_LOCAL_MEM_FENCE);
% if squads > 1 then
__local float4 squad_totals[${2 * lanes * squads}];
__local float2 squad_states[${squads}];
const int plane = team & 1, squad = team >> 1;
if (squad < ${squads}) {
  squad_totals[id] = join_teams(shares + plane * ${threads} + squad * ${fan * lanes} + lane, ${lanes}, states + squad * ${fan}, &top, &sum);
  if (plane + lane == 0) squad_states[squad] = (float2)(top, sum);
}
barrier(CLK_LOCAL_MEM_FENCE);
if (squad == 0) {
  const float4 joined = join_squads(squad_totals + id, ${2 * lanes}, squad_states, &top, &sum);
  finish_row(KILN_ARGS, task, task->first_row, 2 * lane + plane, &joined, top, sum);
}
% else
for (int n = id; n < row_count * ${2 * lanes}; n += ${threads}) {
  const int plane = (uint)n / ${lanes}, r = plane >> 1;
  const float4 joined = join_teams(shares + plane * ${threads} + lane, ${lanes}, states + r * ${teams}, &top, &sum);
  finish_row(KILN_ARGS, task, task->first_row + r, 2 * lane + (plane & 1), &joined, top, sum);
}
% end
