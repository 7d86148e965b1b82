% -- Convolution and fully connected through product.cl, with no copy of the input: a row of A is an
% -- output pixel, and k runs over the taps and their channels. B is what pack.cl made. Dimension 1
% -- counts the groups. The param `wide` says whether src can be loaded as vectors.
% local matrix = include("kernels/nvidia/matrix.cl", {})
% local function stride(axis) return uniform(("src.strides[%d]"):format(axis)) end
% local function split(pixel)
  const int x = ${pixel} % args.dst.Width(), y = ${pixel} / args.dst.Width() % args.dst.Height(),
    plane = ${pixel} / args.dst.Width() / args.dst.Height();
% end
const int group = ${known("batches == 1") == 1 and 0 or "get_group_id(1)"},
  first_output = group * args.columns;
% local a = { object = "src", along = "k", wide = wide }
% if spatial_axes == 0 or known("pointwise") == 1 then
%   a.state = "int"
%   function a.locate(variable, row)
  const int pixel = min(${row}, args.rows - 1);
%     split("pixel")
  ${variable} = x * ${stride(-2)} + y * ${stride(-3)} + plane % args.dst.Depth() * ${stride(-4)} +
    plane / args.dst.Depth() * ${stride(spatial_axes == 0 and -5 or -4)};
%   end
%   function a.find(variable)
  const int at = ${variable} + (group * args.tap_depth + k) * ${stride(-1)};
  const bool inside = k < args.reduction;
%   end
% else
%   a.state = "int3"
%   function a.locate(variable, row)
  const int pixel = min(${row}, args.rows - 1);
%     split("pixel")
  const int left = x * args.stride_x - args.pad_left, top = y * args.stride_y - args.pad_top;
  ${variable} = (int3)(left, top, left * ${stride(-2)} + top * ${stride(-3)} + plane * ${stride(-4)});
%   end
%   function a.find(variable)
  const int tap = (uint)k / args.tap_depth, tap_y = (uint)tap / args.kernel_w;
  const int dx = (tap - tap_y * args.kernel_w) * args.dilation_x, dy = tap_y * args.dilation_y;
  const int at = ${variable}.z + (dx * ${stride(-2)} + dy * ${stride(-3)} +
    ((group - tap) * args.tap_depth + k) * ${stride(-1)});
  const bool inside = (k < args.reduction) & ((uint)(${variable}.x + dx) < (uint)args.src.Width()) &
    ((uint)(${variable}.y + dy) < (uint)args.src.Height());
%   end
% end
% local b = matrix({
%   object = "packed", along = "row", wide = true, origin = "first_output",
%   rows = "(args.pitch - first_output)",
%   depth = "args.reduction", row_stride = "1", k_stride = "args.pitch",
% })
% local function store()
%   split("row")
    value += args.packed.LoadAligned<float4>(args.reduction * args.pitch + first_output + column);
%   if spatial_axes == 0 then
    args.dst.Write<float>(value, x, y, plane % args.dst.Depth(), column / 4, plane / args.dst.Depth());
%   else
    args.dst.Write<float>(value, x, y, (first_output + column) / 4, plane);
%   end
% end
% include("kernels/nvidia/product.cl", { m = "args.rows", n = "args.columns", k = "args.reduction",
%   a = a, b = b, store = store })
