% -- Folds short rows that are not whole vectors. A work-group's rows are, together, so they pass through
% -- local memory. There each team takes `args.turns` of them.
% if not class.local_memory then unsupported("local memory does not pay") end
% local F = include("kernels/reduce/rows/state.cl")
__local team_memory shared;
__local float4 vectors[${group * batch}];
__local float *staged = (__local float *)vectors;
const int id = place_in_group(), member = id & (args.team - 1);
const int top = item / ${group} * args.group_rows, rows = min(args.group_rows, args.outer - top);
const int start = top * args.n, whole = rows * args.n / 4, loose = whole * 4 + id;

float4 held[${batch}];
#pragma unroll
for (int k = 0; k < ${batch}; k++) held[k] = args.src.LoadAligned<float4>(start + 4 * min(id + k * ${group}, whole - 1));
#pragma unroll
for (int k = 0; k < ${batch}; k++) if (id + k * ${group} < whole) vectors[id + k * ${group}] = held[k];
if (loose < rows * args.n) staged[loose] = args.src.Load<float>(start + loose);
barrier(CLK_LOCAL_MEM_FENCE);

for (int turn = 0; turn < args.turns; turn++) {
  const int row = (turn * ${group} + id) >> ${uniform("log2(team)")};
  const int count = row < rows ? (args.n - member + args.team - 1) >> ${uniform("log2(team)")} : 0;
  __local float *mine = staged + row * args.n + member;
  fold_piece p = PIECE_EMPTY;
% if F.surveys then
  for (int k = 0; k < count; k++) p = piece_survey(p, mine[k * args.team]);
% end
  for (int k = 0; k < count; k++) p = piece_take(KILN_ARGS, p, mine[k * args.team], member + k * args.team);
  const fold_state a = merge_team(KILN_ARGS, piece_state(p, count), id, &shared);
% if F.normalizes then
  const float factor = fold_factor(KILN_ARGS, a);
  for (int k = 0; k < count; k++)
    mine[k * args.team] = normalize_element(KILN_ARGS, mine[k * args.team], member + k * args.team, a, factor);
% else
  if (member == 0 && row < rows) store_element(KILN_ARGS, fold_result(KILN_ARGS, a), top + row);
% end
}

% if F.normalizes then
barrier(CLK_LOCAL_MEM_FENCE);
for (int v = id; v < whole; v += ${group}) store_vector(KILN_ARGS, vectors[v], start + 4 * v);
if (loose < rows * args.n) store_element(KILN_ARGS, staged[loose], start + loose);
% end
