% -- Matmul through product.cl. The params a_along and b_along give each operand's direction, and
% -- `wide` whether both can be loaded as vectors, or which. With `padded`, the operands are pad.cl's copies.
% local index = require("kernels.tiled.index")
% prelude(function()
typedef struct { int number, channel, first_k, y, z, b, a_origin, b_origin; } product_set;

KILN_INLINE bool dst_locate(KILN_PARAMS, product_set which, int row, int4 *p) {
  *p = (int4)(row, which.y, which.z, which.b);
  return true;
}

% if args.dst.element.float then
KILN_INLINE float4 complete(KILN_PARAMS, product_set which, float4 value, int row, int column) { return value; }
% else
% -- The sum of (a - p)(b - q) is that of ab, less p times that of b, less q times that of (a - p).
KILN_INLINE int4 complete(KILN_PARAMS, product_set which, uint4 value, int row, int column) {
  const uint p = (uint)args.a_zero_point - ${args.a.element.signed and 0 or 128};
  const uint q = (uint)args.b_zero_point - ${args.b.element.signed and 0 or 128};
  value -= p * args.b_sums.LoadAligned<uint4>(which.b_origin / args.padded_k + column);
  value -= q * (args.a_sums.Read(which.a_origin / args.padded_k + row) - p * args.reduction);
  return as_int4(value);
}
% end
% end)
% local a, b, depth
% if params.padded then
%   a, b = { object = "a_padded", along = "k", wide = true }, { object = "b_padded", along = "k", wide = true }
%   depth = "args.padded_k"
%   include("kernels/tiled/matrix.cl", { name = "a", rows = "args.rows", depth = depth, row_stride = depth, k_stride = 1 })
%   include("kernels/tiled/matrix.cl", { name = "b", rows = "args.columns", depth = depth, row_stride = depth, k_stride = 1 })
% else
%   a, b = { object = "a", along = a_along, wide = wide == true or wide == "a" }, { object = "b", along = b_along, wide = wide == true or wide == "b" }
%   depth = "args.reduction"
%   include("kernels/tiled/matrix.cl", { name = "a", rows = "args.rows", depth = depth,
%     row_stride = "args.a_row_stride", k_stride = "args.a_k_stride" })
%   include("kernels/tiled/matrix.cl", { name = "b", rows = "args.columns", depth = depth,
%     row_stride = "args.b_column_stride", k_stride = "args.b_k_stride" })
% end
% local function stride(operand, axis) return uniform(("%s.broadcast_strides[%d]"):format(operand.object, axis)) end
% prelude(function()
KILN_INLINE product_set set_at(KILN_PARAMS, int number, int first_k) {
  const int plane = ${index.quotient(_ENV, "number", "dst.height")}, b = ${index.quotient(_ENV, "plane", "dst.depth")};
  const int y = number - plane * args.dst.Height(), z = plane - b * args.dst.Depth();
  return (product_set){number, 0, first_k, y, z, b,
    y * ${stride(a, -3)} + z * ${stride(a, -4)} + b * ${stride(a, -5)},
    y * ${stride(b, -3)} + z * ${stride(b, -4)} + b * ${stride(b, -5)}};
}
% end)
% include("kernels/tiled/product.cl", { a = a, b = b, depth = depth, sets_first = false })
