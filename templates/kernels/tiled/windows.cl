% -- The operand A of weighted.cl where a row is a window of pixels, which may reach into the padding.
% local function stride(axis) return uniform(("src.strides[%d]"):format(axis)) end
% prelude(function()
typedef struct { int left, top, at; } a_row;

KILN_INLINE a_row a_locate(KILN_PARAMS, product_set which, int row, int lanes) {
  const int3 p = pixel_of_row(KILN_ARGS, min(row, args.rows - 1));
  const int left = p.x * args.stride_x - args.pad_left, top = p.y * args.stride_y - args.pad_top;
  return (a_row){left, top, left * ${stride(-2)} + top * ${stride(-3)} + p.z * ${stride(-4)}};
}

KILN_INLINE bool a_find(KILN_PARAMS, product_set which, a_row row, int k, int *at) {
  const int tap = (uint)k / args.tap_depth, tap_y = (uint)tap / args.kernel_w;
  const int dx = (tap - tap_y * args.kernel_w) * args.dilation_x, dy = tap_y * args.dilation_y;
  *at = row.at + (dx * ${stride(-2)} + dy * ${stride(-3)} + ((which.group - tap) * args.tap_depth + k) * ${stride(-1)});
  return (k < args.reduction) & ((uint)(row.left + dx) < (uint)args.src.Width()) & ((uint)(row.top + dy) < (uint)args.src.Height());
}
% end)
