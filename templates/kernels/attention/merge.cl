% -- Joins the parts of one slice of a row.
% include("kernels/attention/task.cl")
% include("kernels/attention/parts.cl")
attention_task own, *const task = &own;
start_task(KILN_ARGS, task, row, 0, set);
float top = -FLT_MAX, sum = 0.0f;
float4 total = 0.0f;
// Eight at a time, so that their loads are in flight together.
for (int first = 0; first < args.parts; first += 8) {
#pragma unroll
  for (int i = 0; i < 8; i++) {
    const int at = locate_partial(KILN_ARGS, task, row, min(first + i, args.parts - 1));
    const float2 state = args.partials.Read(at + args.v.Slices()).xy;
    const float highest = fmax(top, state.x), fade = exp(top - highest);
    const float weight = first + i < args.parts ? exp(state.x - highest) : 0.0f;
    total = total * fade + args.partials.Read(at + s) * weight;
    sum = sum * fade + state.y * weight;
    top = highest;
  }
}
write_row(KILN_ARGS, task, locate_row(KILN_ARGS, task, row), s, total, sum);
