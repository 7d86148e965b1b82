% -- Joins the parts of one slice of a row.
% include("kernels/attention/task.cl")
% include("kernels/attention/parts.cl")
attention_task own, *const task = &own;
start_task(KILN_ARGS, task, row, 0, set);
float top = -FLT_MAX, sum = 0.0f;
float4 total = 0.0f;
#pragma unroll 4
for (int part = 0; part < args.parts; part++) {
  const int at = locate_partial(KILN_ARGS, task, row, part);
  const float2 state = args.partials.Read(at + args.v.Slices()).xy;
  const float highest = fmax(top, state.x), fade = exp(top - highest), weight = exp(state.x - highest);
  total = total * fade + args.partials.Read(at + s) * weight;
  sum = sum * fade + state.y * weight;
  top = highest;
}
write_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, row), s, total, sum);
