% -- With too few tasks to fill the device, the keys are split into parts. Each then leaves in `partials` its
% -- slices of a row and, after those, the row's top and sum. merge.cl finishes the row.
% prelude(function()
KILN_INLINE int locate_partial(KILN_PARAMS, const attention_task *task, int row, int part) {
  return ((task->set * args.rows + row) * args.parts + part) * (args.v.Slices() + 1);
}

% if not params.merging then
// Work-groups go through `band` sets at a time, last rows first, so that under a causal mask the longest tasks start first.
KILN_INLINE void start_group(KILN_PARAMS, attention_task *task, int part) {
  const int group = get_group_id(0), first_set = group / (args.tiles * args.band) * args.band;
  const int in_band = group - first_set * args.tiles, sets = min(args.sets - first_set, args.band);
  start_task(KILN_ARGS, task, (args.tiles - 1 - in_band / sets) * ${tile_m}, part, first_set + in_band % sets);
}

KILN_INLINE void finish_row(KILN_PARAMS, const attention_task *task, int row, int s, float4 total, float top, float sum) {
  if (row >= args.rows || s >= args.v.Slices()) return;
  if (args.parts == 1) {
    write_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, row), s, total, sum);
  } else {
    const int at = locate_partial(KILN_ARGS, task, row, task->part);
    args.partials.Write(total, at + s);
    if (s == 0) args.partials.Write((float4)(top, sum, 0.0f, 0.0f), at + args.v.Slices());
  }
}
% end
% end)
