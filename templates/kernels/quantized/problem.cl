% -- What the cores share: where a row's bytes lie in `staged`, and how `lanes` sums of one row reach dst.
% -- Returns code that tells whether the weights have zero points, so that the sums of the rows are needed.
% local index = require("kernels.tiled.index")
% local U, I, F = "uint" .. lanes, "int" .. lanes, "float" .. lanes
% local offset = args.weights.element.signed and uniform("weight_zero_point.present") or "1"
% local T = args.dst.element.float and "float" or "int"
% prelude(function()
% include("kernels/quantized/place.cl", { name = "dst", sizes = { "dst.width", "dst.height", "dst.depth" } })

% -- The word where a row's first tap starts. A row past the end gives the last.
KILN_INLINE int row_start(KILN_PARAMS, int row) {
  row = min(row, args.rows - 1);
% if known("pointwise") ~= 1 then
  const int4 p = dst_place(KILN_ARGS, row);
  row = ((p.w * args.padded_d + p.z * args.stride_z) * args.padded_h + p.y * args.stride_y) * args.padded_w + p.x * args.stride_x;
% end
  return args.header + row * args.pixel_pitch;
}

KILN_INLINE int tap_offset(KILN_PARAMS, int tap) {
  const int line = ${index.quotient(_ENV, "tap", "kernel_w")}, z = ${index.quotient(_ENV, "line", "kernel_h")};
  const int x = tap - line * args.kernel_w, y = line - z * args.kernel_h;
  return ((z * args.dilation_z * args.padded_h + y * args.dilation_y) * args.padded_w + x * args.dilation_x) * args.pixel_pitch;
}

KILN_INLINE int group_offset(KILN_PARAMS, int column) {
  return ${known("groups == 1") == 1 and 0 or index.quotient(_ENV, "min(column, args.outputs - 1)", "group_out") .. " * args.group_pitch"};
}

% -- sum (a - za)(w - zw) = sum aw - za sum (w - zw) - zw sum a, in arithmetic that wraps.
KILN_INLINE ${T}${lanes} complete(KILN_PARAMS, ${U} sums, ${U} row_sums, int column) {
  sums -= (uint)args.staged.Read(0) * as_${U}(args.packed.LoadAligned<${I}>(args.sums_at + column));
  if (${offset}) sums -= row_sums * as_${U}(args.packed.LoadAligned<${I}>(args.sums_at + args.packed_columns + column));
% if T == "int" then
  return as_${I}(sums);
% else
  const ${F} scale = as_float(args.staged.Read(1)) * args.factors.LoadAligned<${F}>(column);
  return convert_${F}(as_${I}(sums)) * scale + args.factors.LoadAligned<${F}>(args.packed_columns + column);
% end
}

KILN_INLINE void store(KILN_PARAMS, ${T}${lanes} value, int4 p, int column) {
% if lanes == 4 then
  if (column < args.outputs) args.dst.Write<${T}>(value, p.x, p.y, p.z, column >> 2, p.w);
% else
%   if T == "float" then
  if (${uniform("dst.strides[-1] == 1")} && (${uniform("outputs % 16 == 0")} || column + 16 <= args.outputs)) {
    if (column >= args.outputs) return;
    args.dst.Linking<float16>(value, p.x, p.y, p.z, column >> 2, p.w);
    args.dst.Store<float16>(value, ${index.offset(_ENV, "dst", "p")} + column);
    return;
  }
%   end
#pragma nounroll
  for (int s = column >> 2; s < min((column >> 2) + 4, args.dst.Slices()); s++, value = value.s456789abcdef0123)
    args.dst.Write<${T}>(value.s0123, p.x, p.y, p.z, s, p.w);
% end
}
% end)
% return offset
