% -- `block_x` neighbouring pixels of one slice, which share each weight.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local function pixel(i) return { x = ("(u * %d + %d)"):format(block_x, i), y = "y", b = "b" } end
const float4 bias = args.biases.LoadAligned<float4>(4 * s);
% for i = 0, block_x - 1 do
float4 sum${i} = bias;
% end
int tap = s * args.taps;
${problem:tap_loops()}{
    const float4 weight = args.packed.LoadAligned<float4>(4 * tap++);
% for i = 0, block_x - 1 do
    sum${i} += weight * args.src.ReadOrZero<float>(${problem:at(problem:reads(pixel(i)), "s")});
% end
}
% for i = 0, block_x - 1 do
if (${pixel(i).x} < args.dst.Width()) args.dst.Write<float>(sum${i}, ${problem:at(pixel(i), "s")});
% end
