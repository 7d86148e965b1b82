% -- Resizes on a CPU. For each row of its tile, a work-item adds up the rows of src into a line, in whole vectors. Then
% -- each of 16 pixels takes its part of the line, one tap at a time, with a weight of zero past its last.
% if backend ~= "opencl" then unsupported("it is for the compilers of CPUs") end
% local rows = require("kernels.filter.rows")
% include("kernels/warp/covered.cl")
% prelude(function()
typedef struct __attribute__((packed)) { float16 all; } unaligned;
% end)
// The last tile takes what would be too little for another.
const int left = segment * args.span, right = left + args.span + 16 > args.dst.Width() ? args.dst.Width() : left + args.span;
const int high = (cover_x(KILN_ARGS, right - 1).last + 1) * ${channels};
const int low = min(cover_x(KILN_ARGS, left).first * ${channels}, high - 16), from = max(low, 0), to = max(high, 16);
int firsts[${widest + 16}], counts[${widest + 16}], taps = 0;
float heads[${widest + 16}], tails[${widest + 16}], whole = 0;
for (int k = 0; k < right - left; k++) {
  const covered c = cover_x(KILN_ARGS, left + k);
  firsts[k] = c.first * ${channels} - from, counts[k] = c.last - c.first, heads[k] = c.head, tails[k] = c.tail;
  taps = max(taps, c.last - c.first), whole = c.whole;
}
float line[${longest + 32}] __attribute__((aligned(64)));

for (int y = top; y < min(top + ${band}, args.dst.Height()); y++) {
  const covered down = cover_y(KILN_ARGS, y);
  const int head = ${rows.start(_ENV, "src", "down.first")}, tail = ${rows.start(_ENV, "src", "down.last")};
  for (int next = from; next < to; next += 16) {
    const int i = min(next, to - 16);
    float16 sum = down.head * args.src.Load<float16>(head + i);
    if (down.last > down.first) sum += down.tail * args.src.Load<float16>(tail + i);
#pragma unroll 1
    for (int row = down.first + 1; row < down.last; row++) sum += down.whole * args.src.Load<float16>(${rows.start(_ENV, "src", "row")} + i);
    ((unaligned *)(line + i - from))->all = sum;
  }
  for (int next = left; next < right; next += 16) {
    const int x = min(next, right - 16), k = x - left;
    const int16 count = as_int16(((unaligned *)(counts + k))->all);
    int16 at = as_int16(((unaligned *)(firsts + k))->all);
    float16 share = ((unaligned *)(heads + k))->all;
% for c = 0, channels - 1 do
    float16 sum${c} = 0;
% end
#pragma unroll 1
    for (int tap = 0; tap <= taps; tap++) {
% local planes = include("kernels/warp/cpu_pixels.cl")
% for c = 0, channels - 1 do
      sum${c} = tap <= count ? sum${c} + share * ${planes[c + 1]} : sum${c};
% end
      at = tap < count ? at + ${channels} : at;
      share = tap + 1 == count ? ((unaligned *)(tails + k))->all : whole;
    }
    ${require("kernels.warp.run").write(16, channels, "sum#")};
  }
}
