% -- Folds a row of any length and alignment. For a normalisation the team then reads it again, backward,
% -- since the cache still holds its end.
% local F = include("kernels/reduce/rows/state.cl")
% include("kernels/reduce/rows/batch.cl", F)
__local team_memory shared;
const int id = place_in_group(), row = (item / ${group} * ${group} + id) >> ${uniform("log2(team)")};
const int member = id & (args.team - 1), start = min(row, args.outer - 1) * args.n;
% -- The few elements before the first aligned vector, and after the last, are taken one by one.
const int head = -start & (args.vector - 1), body = (args.n - head) & -args.vector;
const row_share mine = {start, head + member * args.vector, head + body, row < args.outer};
const int stride = args.team * ${batch * 4};

row_batch batch;
fold_state a = FOLD_EMPTY;
int from = mine.first;
for (; from < mine.end; from += stride) {
  load_batch(KILN_ARGS, mine, from, batch);
  a = fold_merge(a, fold_batch(KILN_ARGS, mine, from, batch));
}
for (int loose = member; loose < args.n - body; loose += args.team) {
  const int at = loose < head ? loose : loose + body;
  const float x = args.src.Load<float>(start + at);
  a = fold_merge(a, piece_state(piece_take(KILN_ARGS, piece_survey(PIECE_EMPTY, x), x, at), 1));
}
a = merge_team(KILN_ARGS, a, id, &shared);

% if F.normalizes then
const float factor = fold_factor(KILN_ARGS, a);
for (int loose = member; mine.active && loose < args.n - body; loose += args.team) {
  const int at = loose < head ? loose : loose + body;
  store_element(KILN_ARGS, normalize_element(KILN_ARGS, args.src.Load<float>(start + at), at, a, factor), start + at);
}
for (from -= stride; from >= mine.first; from -= stride) {
  load_batch(KILN_ARGS, mine, from, batch);
  normalize_batch(KILN_ARGS, mine, from, batch, a, factor);
}
% else
if (member == 0 && mine.active) store_element(KILN_ARGS, fold_result(KILN_ARGS, a), row);
% end
