% -- Turns the weights into a matrix for each phase, with args.lines lines for k and a column for each output,
% -- padded with zeros. With b_along = k it is stored column by column. With `slab` each group has args.slab columns,
% -- and each 64 lines lie as tensor_tile.cl and tensor_copy.cl would put them in local memory. The bias follows them all.
% local spatial, phased = require("kernels.tiled.index").spatial(spatial_axes), transposed == 1
% local function stride(axis) return uniform(("weights.strides[%d]"):format(axis)) end
% if phased then include("kernels/tiled/phases.cl") end
const int phase = line / args.lines, k = line % args.lines;
float value = 0.0f;
if (phase == args.phases) {
  if (column < ${uniform("batches * columns")} && args.bias.Present()) value = args.bias.Load<float>(column * ${uniform("bias.present ? bias.strides[-1] : 0")});
  args.packed.Store<float>(value, line * args.pitch + column);
  return;
}
% if params.b_along == "slab" then
const int output = column / args.slab * args.columns + column % args.slab;
const bool is_output = column % args.slab < args.columns;
% else
const int output = column;
const bool is_output = column < ${uniform("batches * columns")};
% end
% if phased then
const phase_taps taps = taps_of_phase(KILN_ARGS, phase);
% end
if (is_output && k < ${phased and "taps.depth" or "args.reduction"}) {
  int tap = k / args.tap_depth;
% if phased then
  int at = (output / args.columns * args.tap_depth + k % args.tap_depth) * ${stride(0)} + output % args.columns * ${stride(-1)};
% else
  int at = output * ${stride(0)} + k % args.tap_depth * ${stride(-1)};
% end
% for i, axis in ipairs(spatial) do
%   local n = axis.name
%   if phased then
  at += (taps.first.${n} + tap % taps.count.${n} * args.stride_${n}) * ${stride(-1 - i)};
  tap /= taps.count.${n};
%   else
  at += tap % args.${axis.kernel} * ${stride(-1 - i)};
  tap /= args.${axis.kernel};
%   end
% end
  value = args.weights.Load<float>(at);
}
% if params.b_along == "k" then
args.packed.Store<float>(value, (phase * args.pitch + column) * args.lines + k);
% elseif params.b_along == "slab" then
const int place = ${require("kernels.tiled.index").interleaved("column")};
args.packed.Store<float>(value, (line / 64 * args.pitch + place) * 64 + (k % 64 ^ place % 8 * 8));
% else
args.packed.Store<float>(value, line * args.pitch + column);
% end
