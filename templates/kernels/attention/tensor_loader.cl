% -- Copies `lines` by `width` halves of the tensor `name` to local memory, with zeros past its ends. A tile is panels side by
% -- side, each 64 or 128 bytes wide, in which runs of 16 bytes are swizzled as wgmma expects. That suits ldmatrix too.
% -- Returns the tile's sizes in bytes.
% local runs = width % 64 == 0 and 8 or 4
% local count = lines * width // 8
% prelude(function()
KILN_INLINE uint place_in_${name}(uint line, uint run) {
  return swizzle((run / ${runs} * ${lines} + line) * ${runs} + run % ${runs}, ${runs});
}

// Copy `n` of a tile is the run that lies at 16 n before the swizzle.
KILN_INLINE int line_in_${name}(uint n) { return ${name == "q" and "" or "key_of_line"}(n / ${runs} % ${lines}); }
KILN_INLINE int channel_in_${name}(uint n) { return 8 * (n / ${runs * lines} * ${runs} + n % ${runs}); }

% if args[name].element == types.float then
// Queries of floats are rounded on their way. All their loads are issued before the first store.
KILN_INLINE void fetch_q(KILN_PARAMS, const attention_task *task, uint tile, int first_line) {
  const uint id = get_local_id(0);
  float4 slices[${2 * count // threads}];
#pragma unroll
  for (int i = 0; i < ${2 * count // threads}; i++) {
    const uint n = id + i / 2 * ${threads};
    const int s = channel_in_q(n) / 4 + i % 2;
    const float4 slice = read_query(KILN_ARGS, task, locate_row(KILN_ARGS, task, first_line + line_in_q(n)), min(s, args.q.Slices() - 1));
    slices[i] = s < args.q.Slices() ? slice : 0.0f;
  }
#pragma unroll
  for (int i = 0; i < ${count // threads}; i++) {
    const float4 low = slices[2 * i], high = slices[2 * i + 1];
    const float run[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    const uint pairs[4] = {to_halves(run), to_halves(run + 2), to_halves(run + 4), to_halves(run + 6)};
    put_run(tile + swizzle(id + i * ${threads}, ${runs}), pairs);
  }
}
% else
KILN_INLINE const __global ushort *locate_in_${name}(KILN_PARAMS, const attention_task *task, int line) {
% if name == "q" then
  const attention_row row = locate_row(KILN_ARGS, task, line);
  return (const __global ushort *)args.q.GetPtr() + (${dense.origin("q", "row.y")} + row.x * ${dense.stride("q", -2)});
% else
  return (const __global ushort *)args.${name}.GetPtr() + (${dense.origin(name, "task->head")} + line * ${dense.stride(name, -2)});
% end
}

KILN_INLINE void fetch_${name}(KILN_PARAMS, const attention_task *task, uint tile, int first_line) {
  const uint id = get_local_id(0);
  const int end = ${name == "q" and "args.rows" or "task->end_key"}, channels = args.${name}.Channels();
  if (!${uniform(("%s.strides[-1] == 1 && %s.row_alignment >= 16 && %s.channels %% 8 == 0"):format(name, name, name))}) {
#pragma unroll 1
    for (uint n = id; n < ${count}; n += ${threads}) {
      const int line = first_line + line_in_${name}(n), channel = channel_in_${name}(n), stride = ${dense.stride(name, -1)};
      gather_run(tile + swizzle(n, ${runs}), locate_in_${name}(KILN_ARGS, task, line) + channel * stride, stride, line < end ? channels - channel : 0);
    }
  } else {
    // The bits of `id` and `n` are apart, so their shares of an address add up, and those of `n` are constants.
    const int line = first_line + line_in_${name}(id), channel = channel_in_${name}(id);
#pragma unroll
    for (uint n = 0; n < ${count}; n += ${threads})
      copy_run(tile + swizzle(id, ${runs}) + 16 * n, locate_in_${name}(KILN_ARGS, task, line + line_in_${name}(n)) + channel + channel_in_${name}(n),
               line_in_${name}(n) < end - line && channel_in_${name}(n) < channels - channel);
  }
}
% end
% end)
% return { bytes = 16 * count, line = 16 * runs, panel = 16 * runs * lines }
