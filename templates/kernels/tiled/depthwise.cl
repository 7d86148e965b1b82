% -- Depthwise convolution, four channels of one pixel for each item. Channels count fastest, so that
% -- a warp reads neighbouring addresses. The weights are what pack.cl made.
% local unroll = (known("taps") or math.huge) <= 49 and "#pragma unroll" or ""
const int s = i % args.dst.Slices(), pixel = i / args.dst.Slices(), line = pixel / args.dst.Width();
const int x = pixel % args.dst.Width(), y = line % args.dst.Height(), b = line / args.dst.Height();
const int left = x * args.stride_x - args.pad_left, top = y * args.stride_y - args.pad_top;
const int origin = s * 4 + left * ${uniform("src.strides[-2]")} +
  top * ${uniform("src.strides[-3]")} + b * ${uniform("src.strides[-4]")};
float4 sum = args.packed.LoadAligned<float4>(args.taps * args.pitch + s * 4);
${unroll}
for (int tap_y = 0; tap_y < args.kernel_h; tap_y++) {
  ${unroll}
  for (int tap_x = 0; tap_x < args.kernel_w; tap_x++) {
    const int dx = tap_x * args.dilation_x, dy = tap_y * args.dilation_y;
    const int at = origin + dx * ${uniform("src.strides[-2]")} + dy * ${uniform("src.strides[-3]")};
    const bool inside = ((uint)(left + dx) < (uint)args.src.Width()) &
      ((uint)(top + dy) < (uint)args.src.Height());
    const float4 value = inside ? args.src.LoadAligned<float4>(at) : (float4)(0.0f);
    sum += value * args.packed.LoadAligned<float4>((tap_y * args.kernel_w + tap_x) * args.pitch + s * 4);
  }
}
args.dst.Write<float>(sum, x, y, s, b);
