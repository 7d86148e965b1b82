% -- Matmul through product.cl. The params a_along and b_along give each operand's direction, and
% -- `wide` whether both can be loaded as vectors, or only `a`. With `padded`, the operands are pad.cl's copies.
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
%   a, b = { object = "a", along = a_along, wide = wide ~= false }, { object = "b", along = b_along, wide = wide == true }
%   depth = "args.reduction"
%   include("kernels/tiled/matrix.cl", { name = "a", rows = "args.rows", depth = depth,
%     row_stride = "args.a_row_stride", k_stride = "args.a_k_stride" })
%   include("kernels/tiled/matrix.cl", { name = "b", rows = "args.columns", depth = depth,
%     row_stride = "args.b_column_stride", k_stride = "args.b_k_stride" })
% end
% local function stride(operand, axis) return uniform(("%s.broadcast_strides[%d]"):format(operand.object, axis)) end
const int tile = get_group_id(0);
product_set which;
which.number = get_group_id(1);
which.channel = 0;
which.first_k = ${params.parted and "piece * args.part_depth" or 0};
const int plane = which.number / args.dst.Height();
which.y = which.number % args.dst.Height();
which.z = plane % args.dst.Depth();
which.b = plane / args.dst.Depth();
which.a_origin = which.y * ${stride(a, -3)} + which.z * ${stride(a, -4)} + which.b * ${stride(a, -5)};
which.b_origin = which.y * ${stride(b, -3)} + which.z * ${stride(b, -4)} + which.b * ${stride(b, -5)};
% include("kernels/tiled/product.cl", { a = a, b = b, depth = depth })
