% -- The rotary embedding of [L, H, D], a slice to each work-item.
% prelude(function()
KILN_INLINE float4 read_slice(KILN_PARAMS, int token, int head, int s) { return args.src.Read<float>(head, token, s); }
KILN_INLINE float read_channel(KILN_PARAMS, int token, int head, int c) { return args.src.ReadPerChannel<float>(head, token, c); }
% end)
% include("kernels/rotary/turn.cl")
args.dst.Write<float>(turn_slice(KILN_ARGS, token, head, s), head, token, s);
