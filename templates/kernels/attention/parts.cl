% -- With too few tasks to fill the device, the keys are split into parts. Each then leaves in `partials` its
% -- slices of a row and, after those, the row's top and sum. merge.cl finishes the row.
% prelude(function()
KILN_INLINE int locate_partial(KILN_PARAMS, const attention_task *task, int row, int part) {
  return ((task->set * args.rows + row) * args.parts + part) * (args.v.Slices() + 1);
}

% if not params.merging then
% -- Takes `count` slices of a row: `first_s`, and those `step` apart.
KILN_INLINE void finish_row(KILN_PARAMS, const attention_task *task, int row, int first_s, const float4 *totals, float top, float sum) {
  if (row >= args.rows) return;
  if (args.parts == 1) {
    const attention_row place = locate_row(KILN_ARGS, task, row);
    const float factor = row_factor(KILN_ARGS, sum);
#pragma unroll
    for (int i = 0; i < ${count}; i++) {
      if (first_s + i * ${step} >= args.v.Slices()) return;
      write_result(KILN_ARGS, task, place, first_s + i * ${step}, totals[i] * factor);
    }
  } else {
    const int at = locate_partial(KILN_ARGS, task, row, task->part);
#pragma unroll
    for (int i = 0; i < ${count}; i++)
      if (first_s + i * ${step} < args.v.Slices()) args.partials.Write(totals[i], at + first_s + i * ${step});
    if (first_s == 0) args.partials.Write((float4)(top, sum, 0.0f, 0.0f), at + args.v.Slices());
  }
}
% end
% end)
