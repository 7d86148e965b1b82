% -- Turns the weights into a matrix with a line for each k and a column for each output, padded with
% -- zeros to whole vectors. The bias is its last line.
float value = 0.0f;
if (column < ${uniform("weights.shape[0]")}) {
  if (k < args.reduction) {
% if spatial_axes == 0 then
    value = args.weights.ReadPerChannel<float>(column, 0, 0, k, 0);
% else
    const int tap = k / args.tap_depth;
    value = args.weights.ReadPerChannel<float>(tap % args.kernel_w, tap / args.kernel_w,
      k % args.tap_depth, column);
% end
  } else if (args.bias.Present()) {
    value = args.bias.Load<float>(column * ${uniform("bias.present ? bias.strides[-1] : 0")});
  }
}
args.packed.Store<float>(value, k * args.pitch + column);
