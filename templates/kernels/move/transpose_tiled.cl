% -- Transposes a batch of `rows` by `columns` matrices through local memory, so that both the loads
% -- and the stores are contiguous. The host shapes the tile: square for a large matrix, and long and
% -- thin for three planes of a picture.
% local T = args.dst.compute
% if not class.local_memory or T.bits > 32 then unsupported("local memory does not pay") end
% local each = tile // items
% prelude(function()
% -- n / d by one multiplication, given 2^30 / d rounded up. It is exact for everything in a tile.
KILN_INLINE int tile_divide(int n, int reciprocal) { return mul_hi(4u * n, (uint)reciprocal); }
% end)
const int per_row = ${uniform("ceil_div(1 << 30, tile_columns)")}, per_column = ${uniform("ceil_div(1 << 30, tile_rows)")};
% -- An odd pitch spreads a column over the banks. The narrowest tiles have too many rows to pad.
__local ${T} staged[${tile + tile // 8}];
const int item = get_local_id(0), pitch = args.tile_columns | (args.tile_columns >= 8);
const int group = get_group_id(0), down = ${uniform("ceil_div(rows, tile_rows)")};
const int top = group % down * args.tile_rows, left = group / down * args.tile_columns;
const int rows = min(args.tile_rows, args.rows - top);
const int columns = min(args.tile_columns, args.columns - left);
const int first = matrix * args.rows * args.columns;

% -- Every load is issued before the first is waited for.
${T} held[${each}];
#pragma unroll
for (int k = 0; k < ${each}; k++) {
  const int n = item + k * ${items}, row = tile_divide(n, per_row), column = n - row * args.tile_columns;
  if (row < rows && column < columns)
    held[k] = args.src.Load<${T}>(first + (top + row) * args.columns + left + column);
}
#pragma unroll
for (int k = 0; k < ${each}; k++) {
  const int n = item + k * ${items}, row = tile_divide(n, per_row), column = n - row * args.tile_columns;
  if (row < rows && column < columns) staged[row * pitch + column] = held[k];
}
barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
for (int k = 0; k < ${each}; k++) {
  const int n = item + k * ${items}, column = tile_divide(n, per_column);
  const int row = n - column * args.tile_rows;
  if (row < rows && column < columns) {
    ${T} value = staged[row * pitch + column];
    const int at = first + (left + column) * args.rows + top + row;
% if args.dst.linked then
    const int pixel = at / args.dst.Channels(), line = pixel / args.dst.Width();
    const int plane = line / args.dst.Height();
    args.dst.Linking(value, pixel % args.dst.Width(), line % args.dst.Height(),
                     plane % args.dst.Depth(), at % args.dst.Channels(), plane / args.dst.Depth());
% else
    args.dst.Linking(value, 0, 0, 0, 0, 0);
% end
    args.dst.Store<${T}>(value, at);
  }
}
