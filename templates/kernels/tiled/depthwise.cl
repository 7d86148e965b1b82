% -- Depthwise convolution, or one whose groups are a few slices. An item makes one slice of block_x x block_y
% -- pixels, and slices count fastest, so that a warp reads neighbouring addresses. It takes `span` taps of a
% -- line at a time, from one set of loads. A block or a span above 1 needs a dilation of 1 that way, and a
% -- span needs stride_x to be known. The weights are what pack.cl made.
% local index = require("kernels.tiled.index")
% local apart = span > 1 and known("stride_x") or 1
% local loads = (block_x - 1) * apart + span
% local solid, mixes = spatial_axes == 3, known("depthwise") ~= 1
% local lanes = mixes and 4 or 1
% local columns, lines = ("ceil_div(dst.width, %d)"):format(block_x), ("ceil_div(dst.height, %d)"):format(block_y)
% local unroll = not mixes and (known("kernel_w * kernel_h") or math.huge) * block_x * block_y <= 200 and "#pragma unroll" or ""
const int block = ${index.quotient(_ENV, "i", "dst.slices")}, s = i - block * args.dst.Slices();
const int line = ${index.quotient(_ENV, "block", columns)}, x = (block - line * ${uniform(columns)}) * ${block_x};
const int plane = ${index.quotient(_ENV, "line", lines)}, y = (line - plane * ${uniform(lines)}) * ${block_y};
const int b = ${index.quotient(_ENV, "plane", solid and "dst.depth" or "1")}, z = plane - b * args.dst.Depth();
float4 sums[${block_y}][${block_x}];
#pragma unroll
for (int j = 0; j < ${block_y * block_x}; j++) sums[j / ${block_x}][j % ${block_x}] = args.packed.LoadAligned<float4>(args.lines * args.pitch + s * 4);

% -- One round for each layer of the kernel, and each slice of a group.
% local slices = mixes and "group_in / 4" or "1"
for (int round = 0; round < ${uniform(slices .. (solid and " * kernel_d" or ""))}; round++) {
  const int tap_z = ${solid and index.quotient(_ENV, "round", slices) or 0}, member = round - tap_z * ${uniform(slices)};
  const int from_s = ${mixes and index.quotient(_ENV, "s", "group_out / 4") or "s"} * ${uniform(slices)} + member;
% if solid then
  const int from_z = z * args.stride_z - args.pad_front + tap_z * args.dilation_z;
  if ((uint)from_z >= (uint)args.src.Depth()) continue;
% end
  ${unroll}
  for (int row = 0; row < ${block_y - 1} * args.stride_y + args.kernel_h; row++) {
    const int from_y = y * args.stride_y - args.pad_top + row * args.dilation_y;
    ${unroll}
    for (int first = 0; first < args.kernel_w; first += ${span}) {
% -- Loads from the nearest pixel have no branch around them, so they wait for memory together.
      float4 values[${loads}];
#pragma unroll
      for (int j = 0; j < ${loads}; j++) {
        const int from_x = x * args.stride_x - args.pad_left + first * args.dilation_x + j${span > 1 and "" or " * args.stride_x"};
        const int near_x = min((uint)from_x, (uint)args.src.Width() - 1), near_y = min((uint)from_y, (uint)args.src.Height() - 1);
        const float4 value = args.src.Read<float>(near_x, near_y, ${solid and "from_z, " or ""}from_s, b);
        values[j] = ((near_x == from_x) & (near_y == from_y)) ? value : (float4)(0.0f);
      }
      float4 weights[${block_y * span}][${lanes}];
#pragma unroll
      for (int j = 0; j < ${block_y * span * lanes}; j++) {
        const int tap_y = clamp(row - j / ${span * lanes} * args.stride_y, 0, args.kernel_h - 1), tap_x = min(first + j / ${lanes} % ${span}, args.kernel_w - 1);
        const int tap = (tap_z * args.kernel_h + tap_y) * args.kernel_w + tap_x;
        weights[j / ${lanes}][j % ${lanes}] = args.packed.LoadAligned<float4>((tap * args.group_in + member * 4 + j % ${lanes}) * args.pitch + s * 4);
      }
#pragma unroll
      for (int j = 0; j < ${block_y * span}; j++) {
        const int down = j / ${span}, along = j % ${span};
        if ((uint)(row - down * args.stride_y) >= (uint)args.kernel_h || first + along >= args.kernel_w) continue;
#pragma unroll
        for (int u = 0; u < ${block_x}; u++) {
          const float4 value = values[u * ${apart} + along];
% for lane = 0, lanes - 1 do
          sums[down][u] += value${mixes and ".s" .. lane or ""} * weights[j][${lane}];
% end
        }
      }
    }
  }
}
#pragma unroll
for (int j = 0; j < ${block_y * block_x}; j++) {
  const int down = j / ${block_x}, along = j % ${block_x};
  if ((!down || y + down < args.dst.Height()) && (!along || x + along < args.dst.Width()))
    args.dst.Write<float>(sums[down][along], x + along, y + down, ${solid and "z, " or ""}s, b);
}
