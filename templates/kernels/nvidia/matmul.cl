% -- Matmul through product.cl. The params a_along and b_along give each operand's direction, and
% -- `wide` whether both can be loaded as vectors. With `padded`, the operands are pad.cl's copies.
% local matrix = include("kernels/nvidia/matrix.cl", {})
const int dst_y = (int)get_group_id(1) % args.dst.Height(), plane = (int)get_group_id(1) / args.dst.Height();
const int dst_z = plane % args.dst.Depth(), dst_b = plane / args.dst.Depth();
% local function origin(name)
%   local function stride(axis) return uniform(("%s.broadcast_strides[%d]"):format(name, axis)) end
const int ${name}_origin = dst_y * ${stride(-3)} + dst_z * ${stride(-4)} + dst_b * ${stride(-5)};
%   return name .. "_origin"
% end
% local function operand(name, along, rows, row_stride)
%   if params.padded then
%     return matrix({
%       object = name .. "_padded", along = "k", wide = true, origin = origin(name .. "_padded"), rows = rows,
%       depth = "args.padded_k", row_stride = "args.padded_k", k_stride = "1",
%     })
%   end
%   return matrix({
%     object = name, along = along, wide = wide, origin = origin(name), rows = rows,
%     depth = "args.reduction", row_stride = row_stride, k_stride = ("args.%s_k_stride"):format(name),
%   })
% end
% local a = operand("a", params.a_along, "args.rows", "args.a_row_stride")
% local b = operand("b", params.b_along, "args.columns", "args.b_column_stride")
% local function store()
%   if args.dst.element.float then
    args.dst.Write<float>(value, row, dst_y, dst_z, column / 4, dst_b);
%   else
%     -- The sum of (a - p)(b - q) is that of ab, less p times that of b, less q times that of (a - p).
    const uint p = (uint)args.a_zero_point - ${args.a.element.signed and 0 or 128},
      q = (uint)args.b_zero_point - ${args.b.element.signed and 0 or 128};
    value -= p * args.b_sums.LoadAligned<uint4>(b_padded_origin / args.padded_k + column);
    value -= q * (args.a_sums.Read(a_padded_origin / args.padded_k + row) - p * args.reduction);
    args.dst.Write(as_int4(value), row, dst_y, dst_z, column / 4, dst_b);
%   end
% end
% include("kernels/nvidia/product.cl", { m = a.rows, n = b.rows, k = a.depth, a = a, b = b, store = store })
