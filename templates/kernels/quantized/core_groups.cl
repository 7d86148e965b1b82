% -- Four columns of one row, each of which may be in another group.
% include("kernels/quantized/problem.cl", { lanes = 4 })
const int column = 4 * s, start = row_start(KILN_ARGS, row);
uint4 sums = 0, row_sums = 0;
for (int tap = 0; tap < args.taps; tap++) {
  for (int k = 0; k < args.tap_words; k++) {
    const int4 w = args.packed.LoadAligned<int4>(column * args.column_words + 4 * (tap * args.tap_words + k));
    int4 a;
% for j = 0, 3 do
    a.s${j} = args.staged.Read(start + tap_offset(KILN_ARGS, tap) + group_offset(KILN_ARGS, column + ${j}) + k);
% end
% for bits = 0, 24, 8 do
    sums += as_uint4((a << ${bits} >> 24) * (w << ${bits} >> 24)), row_sums += as_uint4(a << ${bits} >> 24);
% end
  }
}
store(KILN_ARGS, complete(KILN_ARGS, sums, row_sums, column), dst_place(KILN_ARGS, row), column);
