% -- Sends each head of a projection to the queries or to a cache. Turning is linear, so a norm's factor can come after it.
% prelude(function()
% for _, reader in ipairs({ { "float4", "read_slice", "Read", "Slices" }, { "float", "read_channel", "ReadPerChannel", "Channels" } }) do
%   local T, name, read, size = table.unpack(reader)
KILN_INLINE ${T} ${name}(KILN_PARAMS, int token, int head, int i) {
  ${T} gain = 1.0f;
  if (head < args.heads && args.q_gain.Present()) gain = args.q_gain.${read}<float>(0, 0, i);
  if (head >= args.heads && args.k_gain.Present()) gain = args.k_gain.${read}<float>(0, 0, i);
  return args.src.${read}<float>(token, 0, head * args.keys.${size}() + i) * gain;
}
% end

// An infinite key or value would spoil even the queries that give it a weight of zero.
KILN_INLINE float4 within_halves(float4 x) { return clamp(x, -65504.0f, 65504.0f); }

KILN_INLINE float norm_factor(KILN_PARAMS, int token, int head) {
  if (!(head < args.heads ? args.q_gain.Present() : args.k_gain.Present())) return 1.0f;
  float4 squares = 0.0f;
  for (int s = 0; s < args.keys.Slices(); s++) {
    const float4 slice = args.src.Read<float>(token, 0, head * args.keys.Slices() + s);
    squares += slice * slice;
  }
  return rsqrt(dot(squares, (float4)(1.0f)) / args.keys.Channels() + args.epsilon);
}
% end)
% include("kernels/rotary/turn.cl")
const int key_head = head - args.heads, value_head = key_head - args.keys.Height();
if (value_head >= 0) {
  for (int s = sharer; s < args.keys.Slices(); s += args.sharers)
    args.values.Write<float>(within_halves(args.src.Read<float>(token, 0, head * args.keys.Slices() + s)), args.position + token, value_head, s);
} else {
  float factor = 1.0f;
  for (int s = sharer; s < args.keys.Slices(); s += args.sharers) {
    float4 turned = turn_slice(KILN_ARGS, token, head, s);
    if (s == sharer) factor = norm_factor(KILN_ARGS, token, head); // By now the sharers have brought the head into the cache.
    turned = within_halves(turned * factor);
    if (key_head < 0) args.dst.Write<float>(turned, head, token, s);
    else args.keys.Write<float>(turned, args.position + token, key_head, s);
  }
}
