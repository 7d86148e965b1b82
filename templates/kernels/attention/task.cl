% -- What the kernels of attention share. A set is one head of k and v, with every query of every head that
% -- uses it: those are its rows. A task is `tile_m` rows of a set, over one part of the keys.
% -- A row's softmax is kept as `top`, its largest score so far, and `sum`, that of exp(score - top).
% -- An empty top is finite, so that hidden keys make no inf - inf.
% -- q and dst are [H, L, D], or with the param `by_position` [L, H, D].
% local place = params.by_position and "row.y, row.x" or "row.x, row.y"
% prelude(function()
// Mesa keeps a struct in memory if its first member is used.
typedef struct { int unused, head, z, b, set, part, first_row, first_key, end_key; } attention_task;
typedef int2 attention_row; // The query and the head.

// A row past the end gives the last.
KILN_INLINE attention_row locate_row(KILN_PARAMS, const attention_task *task, int row) {
  const int inside = min(row, args.rows - 1);
  return (int2)(inside / args.group, task->head * args.group + inside % args.group);
}

// Where the keys end that this row of the task may see.
KILN_INLINE int end_of_row(KILN_PARAMS, const attention_task *task, attention_row row) {
  return min(row.x + args.horizon, task->end_key);
}

KILN_INLINE void start_task(KILN_PARAMS, attention_task *task, int first_row, int part, int set) {
  const int plane = set / args.key_heads;
  task->head = set % args.key_heads, task->z = plane % args.q.Depth(), task->b = plane / args.q.Depth();
  task->set = set, task->part = part, task->first_row = first_row;
  task->first_key = part * args.part_keys, task->end_key = min(task->first_key + args.part_keys, args.keys);
  task->end_key = end_of_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, first_row + ${tile_m - 1}));
}

KILN_INLINE float4 read_query(KILN_PARAMS, const attention_task *task, attention_row row, int s) {
  return args.q.Read<float>(${place}, task->z, s, task->b);
}

KILN_INLINE void write_result(KILN_PARAMS, const attention_task *task, attention_row row, int s, float4 result) {
  args.dst.Write<float>(result, ${place}, task->z, s, task->b);
}

KILN_INLINE float row_factor(KILN_PARAMS, float sum) { return sum == 0.0f ? args.unseen : 1.0f / sum; }

// Writes slice `s` of a row, from its weighted sum of values.
KILN_INLINE void write_row(KILN_PARAMS, const attention_task *task, attention_row row, int s, float4 total, float sum) {
  write_result(KILN_ARGS, task, row, s, total * row_factor(KILN_ARGS, sum));
}
% end)
% -- Code for where a head of a dense tensor starts, and for the distance to its next position or channel.
% local dense = {}
% function dense.stride(name, axis)
%   if name == "q" and params.by_position and (axis == -2 or axis == -3) then axis = -5 - axis end
%   return uniform(("%s.broadcast_strides[%d]"):format(name, axis))
% end
% function dense.origin(name, head)
%   return ("%s * %s + task->z * %s + task->b * %s"):format(head, dense.stride(name, -3), dense.stride(name, -4), dense.stride(name, -5))
% end
% return dense
