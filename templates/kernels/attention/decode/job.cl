% -- What the kernels for a few queries share. A job is a task whose rows are up to `bundle` heads of one query, which use the
% -- same keys and values. Returns how many rows to make room for.
% local dense = include("kernels/attention/task.cl")
% include("kernels/attention/parts.cl", { count = 1, step = 1 })
% prelude(function()
// Returns how many rows the job has.
KILN_INLINE int start_job(KILN_PARAMS, attention_task *task, int job, int part) {
  const int bundles = (args.group + ${bundle - 1}) / ${bundle}, n = job / args.key_heads, first = n % bundles * ${bundle};
  start_task(KILN_ARGS, task, n / bundles * args.group + first, part, job % args.key_heads);
  return min(args.group - first, ${bundle});
}

KILN_INLINE float4 scaled_query(KILN_PARAMS, const attention_task *task, int row, int s) {
  return read_query(KILN_ARGS, task, locate_row(KILN_ARGS, task, task->first_row + row), s) * args.gain;
}

% for _, name in ipairs({ "k", "v" }) do
KILN_INLINE int locate_${name}(KILN_PARAMS, const attention_task *task, int key) {
  return task->head * ${dense.stride(name, -3)} + key * ${dense.stride(name, -2)};
}
% end
% end)
% return math.max(1, math.min(known("group") or bundle, bundle))
