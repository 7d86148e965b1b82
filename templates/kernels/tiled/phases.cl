% -- A transposed convolution is an ordinary one for each phase: the outputs that are a stride apart, which
% -- all meet the same taps, also a stride apart. That needs a stride or a dilation of 1 along each axis.
% prelude(function()
typedef struct {
  int4 first, count; // Of the phase's taps, along each axis.
  int4 output;       // Its first output,
  int4 input;        // and the input that its first tap brings there.
  int depth;         // Its taps times their channels.
} phase_taps;

KILN_INLINE phase_taps taps_of_phase(KILN_PARAMS, int phase) {
  phase_taps taps = {(int4)(0), (int4)(1), (int4)(0), (int4)(0), args.tap_depth};
% local index = require("kernels.tiled.index")
% for _, axis in ipairs(index.spatial(spatial_axes)) do
%   local n, stride = axis.name, "stride_" .. axis.name
%   local rest = ("(%s %% %s + %s) %% %s"):format(axis.pad, stride, stride, stride)
  const int after_${n} = ${index.quotient(_ENV, "phase", stride)};
  taps.first.${n} = phase - after_${n} * args.${stride};
  taps.count.${n} = ${uniform(axis.kernel .. " / " .. stride)} + (taps.first.${n} < ${uniform(axis.kernel .. " % " .. stride)});
  const int late_${n} = taps.first.${n} < ${uniform(rest)};
  taps.output.${n} = taps.first.${n} - ${uniform(rest)} + late_${n} * args.${stride};
  taps.input.${n} = ${uniform(("(%s - %s) / %s"):format(axis.pad, rest, stride))} + late_${n};
  taps.depth *= taps.count.${n};
  phase = after_${n};
% end
  return taps;
}
% end)
