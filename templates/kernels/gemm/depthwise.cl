% -- `block_x` neighbouring pixels of one slice, which share each weight.
const int x = u * ${block_x};
const float4 bias = args.biases.LoadAligned<float4>(4 * s);
% for i = 0, block_x - 1 do
float4 sum${i} = bias;
% end
int tap = s * args.taps;
% if known("taps > 9") == 1 and backend == "opencl" and class.sinks_sums then
#pragma unroll 1
% end
for (int ky = 0; ky < args.kernel_h; ++ky)
    for (int kx = 0; kx < args.kernel_w; ++kx) {
        const float4 weight = args.packed.LoadAligned<float4>(4 * tap++);
        const int from_y = y * args.stride_y + ky * args.dilation_y - args.pad_top;
% for i = 0, block_x - 1 do
        sum${i} += weight * args.src.ReadOrZero<float>((x + ${i}) * args.stride_x + kx * args.dilation_x - args.pad_left, from_y, s, b);
% end
    }
% for i = 0, block_x - 1 do
if (x + ${i} < args.dst.Width()) args.dst.Write<float>(sum${i}, x + ${i}, y, s, b);
% end
