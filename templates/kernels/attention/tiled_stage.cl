% -- Takes `lines` by `slices` of the tensor `name` to local memory, where lines lie `pitch` apart. Unless that is `slices`,
% -- `slices` must divide the work-group. It goes by way of registers, so that the loads can be issued a step early.
% -- Past the tensor's ends it takes copies of what is last. Returns how many vectors each work-item holds.
% local count = lines * slices // threads
% prelude(function()
KILN_INLINE float4 read_${name}(KILN_PARAMS, const attention_task *task, int first_line, int first_s, uint n, bool aligned) {
  const int line = n / ${slices}, s = min(first_s + (int)(n % ${slices}), args.${name}.Slices() - 1);
% if name == "q" then
  const int2 at = locate_row(KILN_ARGS, task, first_line + line);
  if (!aligned) return read_query(KILN_ARGS, task, at, s);
% else
  const int2 at = (int2)(min(first_line + ${name == "k" and "key_of_line(line)" or "line"}, max(task->end_key - 1, 0)), task->head);
  if (!aligned) return args.${name}.Read<float>(at.x, at.y, task->z, s, task->b);
% end
  return args.${name}.LoadAligned<float4>(${dense.origin(name, "at.y")} + at.x * ${dense.stride(name, -2)} + 4 * s);
}

KILN_INLINE void fetch_${name}(KILN_PARAMS, const attention_task *task, float4 *held, int first_line, int first_s) {
  // One branch for all, so that the loads follow each other at once.
  if (${uniform(name .. ".aligned")}) {
#pragma unroll
    for (int i = 0; i < ${count}; i++) held[i] = read_${name}(KILN_ARGS, task, first_line, first_s, (uint)get_local_id(0) + i * ${threads}, true);
  } else {
#pragma unroll
    for (int i = 0; i < ${count}; i++) held[i] = read_${name}(KILN_ARGS, task, first_line, first_s, (uint)get_local_id(0) + i * ${threads}, false);
  }
}

KILN_INLINE void put_${name}(__local float4 *tile, const float4 *held) {
  const uint id = get_local_id(0), at = id / ${slices} * ${pitch} + id % ${slices};
#pragma unroll
  for (int i = 0; i < ${count}; i++) tile[at + i * ${threads * pitch // slices}] = held[i];
}
% end)
% return count
