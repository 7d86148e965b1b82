% -- Joins up to `teams` * `share` parts of eight slices of a row, with all their loads in flight at once.
% include("kernels/attention/task.cl")
% include("kernels/attention/parts.cl")
% include("kernels/attention/decode/join.cl", { name = "join_teams" })
__local float4 totals[${8 * teams}];
__local float2 states[${teams}];
const int id = get_local_id(0), team = (uint)id / 8, s = get_group_id(0) * 8 + (uint)id % 8;
attention_task own, *const task = &own;
start_task(KILN_ARGS, task, row, 0, set);
float4 part[${share}], total = 0.0f;
float2 state[${share}];
float top = -FLT_MAX, sum = 0.0f;
#pragma unroll
for (int i = 0; i < ${share}; i++) {
  const int at = locate_partial(KILN_ARGS, task, row, min(team + i * ${teams}, args.parts - 1));
  part[i] = args.partials.Read(at + min(s, args.v.Slices() - 1)), state[i] = args.partials.Read(at + args.v.Slices()).xy;
  top = max(top, state[i].x);
}
#pragma unroll
for (int i = 0; i < ${share}; i++) {
  const float weight = team + i * ${teams} < args.parts ? EXP(state[i].x - top) : 0.0f;
  total += part[i] * weight, sum += state[i].y * weight;
}
totals[id] = total;
if (id % 8 == 0) states[team] = (float2)(top, sum);
barrier(CLK_LOCAL_MEM_FENCE);
if (id < 8 && s < args.v.Slices()) {
  total = join_teams(totals + id, 8, states, &top, &sum);
  write_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, row), s, total, sum);
}
