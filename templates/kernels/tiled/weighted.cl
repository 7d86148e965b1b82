% -- Convolution and fully connected through product.cl, with no copy of the input: a row of A is an
% -- output pixel, and k runs over the taps and their channels. B is what pack.cl made. There is a
% -- product for each group and phase, and those of one tile run together, since they read the same pixels.
% -- The param `wide` says whether src can be loaded as vectors.
% local index = require("kernels.tiled.index")
% local spatial, phased = index.spatial(spatial_axes), transposed == 1
% local sizes = { "dst.width", "dst.height", args.dst.axes == "bdhwc" and "dst.depth" or "1" }
% if phased then
%   include("kernels/tiled/phases.cl")
%   for i, axis in ipairs(spatial) do sizes[i] = ("ceil_div(%s, stride_%s)"):format(sizes[i], axis.name) end
% end
% prelude(function()
typedef struct { int number, channel, first_k, group, b_origin;${phased and " phase_taps taps;" or ""} } product_set;

KILN_INLINE int4 pixel_of_row(KILN_PARAMS, int row) {
  const int line = ${index.quotient(_ENV, "row", sizes[1])};
  const int plane = ${index.quotient(_ENV, "line", sizes[2])};
  const int b = ${index.quotient(_ENV, "plane", sizes[3])};
  return (int4)(row - line * ${uniform(sizes[1])}, line - plane * ${uniform(sizes[2])}, plane - b * ${uniform(sizes[3])}, b);
}

KILN_INLINE bool dst_locate(KILN_PARAMS, product_set which, int row, int4 *p) {
  *p = pixel_of_row(KILN_ARGS, row);
  bool inside = true;
% for _, axis in ipairs(phased and spatial or {}) do
  (*p).${axis.name} = (*p).${axis.name} * args.stride_${axis.name} + which.taps.output.${axis.name};
  inside &= (*p).${axis.name} < ${uniform("dst." .. axis.size)};
% end
  return inside;
}

KILN_INLINE float4 complete(KILN_PARAMS, product_set which, float4 value, int row, int column) {
  return value + args.packed.LoadAligned<float4>(${uniform("phases * lines * pitch")} + which.channel + column);
}
% end)
% local pointwise = spatial_axes == 0 or not phased and known("pointwise") == 1
% include(pointwise and "kernels/tiled/pixels.cl" or "kernels/tiled/windows.cl")
% local along = params.b_along or "row"
% local column_stride = ({ row = 1, k = "args.lines", slab = 64 })[along]
% include("kernels/tiled/matrix.cl", { name = "b", rows = along == "slab" and "args.slab" or "(args.pitch - which.channel)",
%   depth = "args.lines", row_stride = column_stride, k_stride = along == "k" and 1 or "args.pitch" })
% prelude(function()
KILN_INLINE product_set set_at(KILN_PARAMS, int number, int first_k) {
  const int group = ${known("batches == 1") == 1 and 0 or index.quotient(_ENV, "number", "phases")};
  const int channel = group * args.columns, b_origin = ${along == "slab" and "group * args.slab" or "channel"} * ${column_stride};
% if phased then
  const int phase = number - group * args.phases;
  return (product_set){number, channel, first_k, group, b_origin + phase * args.lines * args.pitch, taps_of_phase(KILN_ARGS, phase)};
% else
  return (product_set){number, channel, first_k, group, b_origin};
% end
}
% end)
% include("kernels/tiled/product.cl", { depth = phased and "which.taps.depth" or "args.reduction", sets_first = true,
%   a = { object = "src", along = "k", wide = wide }, b = { object = "packed", along = along, wide = true } })
