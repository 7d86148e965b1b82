% -- The operand A of weighted.cl where a row is a window of pixels, which may reach into the padding.
% local index = require("kernels.tiled.index")
% local spatial, phased = index.spatial(spatial_axes), transposed == 1
% prelude(function()
typedef struct { int x, y, z, at; } a_row; // Of the first tap.

KILN_INLINE a_row a_locate(KILN_PARAMS, product_set which, int row, int lanes) {
  int4 p = pixel_of_row(KILN_ARGS, min(row, args.rows - 1));
% for _, axis in ipairs(spatial) do
%   local n = axis.name
%   if phased then
  p.${n} += which.taps.input.${n};
%   else
  p.${n} = p.${n} * args.stride_${n} - args.${axis.pad};
%   end
% end
  return (a_row){p.x, p.y, p.z, ${index.offset(_ENV, "src", "p")}};
}

KILN_INLINE bool a_find(KILN_PARAMS, product_set which, a_row row, int k, int *at) {
  k += which.first_k;
  int tap = ${index.quotient(_ENV, "k", "tap_depth")}, next;
  int offset = ((which.group - tap) * args.tap_depth + k) * ${uniform("src.strides[-1]")};
  bool inside = k < ${phased and "which.taps.depth" or "args.reduction"};
% for i, axis in ipairs(spatial) do
%   local n = axis.name
%   local count = phased and "which.taps.count." .. n or "args." .. axis.kernel
  next = ${i == #spatial and 0 or phased and ("(uint)tap / max(%s, 1)"):format(count) or index.quotient(_ENV, "tap", axis.kernel)};
  const int d${n} = (tap - next * ${count}) * ${phased and "-" or ""}args.dilation_${n};
  offset += d${n} * ${uniform(("src.broadcast_strides[%d]"):format(-1 - i))};
  inside &= (uint)(row.${n} + d${n}) < (uint)${uniform("src." .. axis.size)};
  tap = next;
% end
  *at = row.at + offset;
  return inside;
}
% end)
