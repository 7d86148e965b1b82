% -- Gives a work-group its task.
% prelude(function()
// Work-groups go through `band` sets at a time, last rows first, so that under a causal mask the longest tasks start first.
KILN_INLINE void start_group(KILN_PARAMS, attention_task *task, int part) {
  const int group = get_group_id(0), first_set = group / (args.tiles * args.band) * args.band;
  const int in_band = group - first_set * args.tiles, sets = min(args.sets - first_set, args.band);
  start_task(KILN_ARGS, task, (args.tiles - 1 - in_band / sets) * ${tile_m}, part, first_set + in_band % sets);
}
% end)
