% -- One work-item folds all of its share, as suits a CPU.
% prelude(function()
KILN_INLINE fold_state fold_run(KILN_PARAMS, line_share mine) {
  fold_state a = FOLD_EMPTY, earlier = a;
  for (int step = mine.first; step < mine.end; step++) {
    const int count = step_lanes(KILN_ARGS, mine, step);
    a = fold_add(KILN_ARGS, a, load_src(KILN_ARGS, step_address(KILN_ARGS, mine, step), count), count, step, args.rows);
% -- A long run is folded in pieces: a float stops growing after 2^24 equal terms.
    if (${drifts} && step % 1024 == 1023) earlier = fold_merge(earlier, a), a = FOLD_EMPTY;
  }
  if (${drifts}) a = fold_merge(earlier, a);
  if (args.rows) a = fold_merge_lanes(a);
  return a;
}
% end)
