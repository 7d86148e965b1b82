% -- Matmul through product.cl. The params a_along and b_along give each operand's direction, and
% -- `wide` whether both can be loaded as vectors. With `padded`, the operands are pad.cl's copies.
% prelude(function()
typedef struct { int y, z, b, a_origin, b_origin; } product_set;

% if args.dst.element.float then
KILN_INLINE void store_sums(KILN_PARAMS, product_set which, float4 value, int row, int column) {
  args.dst.Write<float>(value, row, which.y, which.z, column / 4, which.b);
}
% else
% -- The sum of (a - p)(b - q) is that of ab, less p times that of b, less q times that of (a - p).
KILN_INLINE void store_sums(KILN_PARAMS, product_set which, uint4 value, int row, int column) {
  const uint p = (uint)args.a_zero_point - ${args.a.element.signed and 0 or 128};
  const uint q = (uint)args.b_zero_point - ${args.b.element.signed and 0 or 128};
  value -= p * args.b_sums.LoadAligned<uint4>(which.b_origin / args.padded_k + column);
  value -= q * (args.a_sums.Read(which.a_origin / args.padded_k + row) - p * args.reduction);
  args.dst.Write(as_int4(value), row, which.y, which.z, column / 4, which.b);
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
%   a, b = { object = "a", along = a_along, wide = wide }, { object = "b", along = b_along, wide = wide }
%   depth = "args.reduction"
%   include("kernels/tiled/matrix.cl", { name = "a", rows = "args.rows", depth = depth,
%     row_stride = "args.a_row_stride", k_stride = "args.a_k_stride" })
%   include("kernels/tiled/matrix.cl", { name = "b", rows = "args.columns", depth = depth,
%     row_stride = "args.b_column_stride", k_stride = "args.b_k_stride" })
% end
% local function stride(operand, axis) return uniform(("%s.broadcast_strides[%d]"):format(operand.object, axis)) end
const int plane = (int)get_group_id(1) / args.dst.Height();
product_set which;
which.y = (int)get_group_id(1) % args.dst.Height();
which.z = plane % args.dst.Depth();
which.b = plane / args.dst.Depth();
which.a_origin = which.y * ${stride(a, -3)} + which.z * ${stride(a, -4)} + which.b * ${stride(a, -5)};
which.b_origin = which.y * ${stride(b, -3)} + which.z * ${stride(b, -4)} + which.b * ${stride(b, -5)};
% include("kernels/tiled/product.cl", { a = a, b = b, depth = depth })
