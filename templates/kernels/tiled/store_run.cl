% -- Stores two slices side by side in a dst that is `in_slices`, and as one vector where that is aligned.
% prelude(function()
KILN_INLINE void store_run(KILN_PARAMS, const float4 *slices, int row_start, int column) {
  if (${uniform("dst.row_alignment >= 16 && columns % 8 == 0")}) {
    args.dst.StoreAligned<float8>((float8)(slices[0], slices[1]), row_start + column);
    return;
  }
  args.dst.StoreAligned<float4>(slices[0], row_start + column);
  if (column + 4 < args.columns) args.dst.StoreAligned<float4>(slices[1], row_start + column + 4);
}
% end)
