% -- Attention with no local memory and few registers, as phones like it. A work-item takes `tile_m` rows through the keys, in
% -- `runs` runs of four at a time. The totals wait in memory, where those of neighbouring work-items lie side by side.
% local dense = include("kernels/attention/task.cl")
% include("kernels/attention/runs.cl", { dense = dense })
% prelude(function()
% for _, name in ipairs({ "k", "v" }) do
KILN_INLINE float4 read_${name}(KILN_PARAMS, const attention_task *task, int key, int s) {
  return args.${name}.Read<float>(min(key, task->end_key - 1), task->head, task->z, s, task->b);
}
% end
% end)
% local last_row, last_run = tile_m - 1, runs - 1
attention_task own, *const task = &own;
start_task(KILN_ARGS, task, tile * ${tile_m}, 0, set);
const int first_total = set * args.v.Slices() * ${tile_m} * args.tiles + tile;
#define TOTAL_AT(s, i) (first_total + ((s) * ${tile_m} + (i)) * args.tiles)
% for i = 0, last_row do
const attention_row row${i} = locate_row(KILN_ARGS, task, task->first_row + ${i});
float top${i} = -FLT_MAX, sum${i} = 0.0f;
% end
for (int i = 0; i < args.v.Slices() * ${tile_m}; i++) args.totals.Write((float4)(0.0f), TOTAL_AT(0, i));

for (int first_key = 0; first_key < task->end_key; first_key += ${4 * runs}) {
% for i = 0, last_row do for j = 0, last_run do
  float4 scores${i}_${j} = 0.0f;
% end end
  for (int s = 0; s < args.q.Slices(); s++) {
% for i = 0, last_row do
    const float4 query${i} = read_query(KILN_ARGS, task, row${i}, s);
% end
% for n = 0, 4 * runs - 1 do
    const float4 key${n} = read_k(KILN_ARGS, task, first_key + ${n}, s);
%   for i = 0, last_row do
    scores${i}_${n // 4}.s${n % 4} += dot(query${i}, key${n});
%   end
% end
  }

% for i = 0, last_row do
  float highest${i} = top${i};
%   for j = 0, last_run do
  scores${i}_${j} = mask_run(KILN_ARGS, scores${i}_${j} * args.gain, describe_row(KILN_ARGS, task, row${i}), first_key + ${4 * j});
  highest${i} = fmax(highest${i}, largest_lane(scores${i}_${j}));
%   end
  const float fade${i} = exp2((top${i} - highest${i}) * M_LOG2E_F);
  top${i} = highest${i}, sum${i} *= fade${i};
%   for j = 0, last_run do
  const float4 weights${i}_${j} = exp2((scores${i}_${j} - top${i}) * M_LOG2E_F);
  sum${i} += dot(weights${i}_${j}, (float4)(1.0f));
%   end
% end

  for (int s = 0; s < args.v.Slices(); s++) {
% for i = 0, last_row do
    float4 total${i} = args.totals.Read(TOTAL_AT(s, ${i})) * fade${i};
% end
% for n = 0, 4 * runs - 1 do
    const float4 value${n} = read_v(KILN_ARGS, task, first_key + ${n}, s);
%   for i = 0, last_row do
    total${i} += weights${i}_${n // 4}.s${n % 4} * value${n};
%   end
% end
% for i = 0, last_row do
    args.totals.Write(total${i}, TOTAL_AT(s, ${i}));
% end
  }
}

for (int s = 0; s < args.v.Slices(); s++) {
% for i = 0, last_row do
  if (task->first_row + ${i} < args.rows) write_row(KILN_ARGS, task, row${i}, s, args.totals.Read(TOTAL_AT(s, ${i})), sum${i});
% end
}
