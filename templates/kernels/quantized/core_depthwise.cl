% -- One panel of channels at a time, for `block_columns` channels of one row. A word of weights holds four taps.
% include("kernels/quantized/problem.cl", { lanes = panel })
% local U, I = "uint" .. panel, "int" .. panel
const int start = row_start(KILN_ARGS, row);
const int4 p = dst_place(KILN_ARGS, row);
for (int column = first; column < min(first + ${block_columns}, args.outputs); column += ${panel}) {
  ${U} sums = 0, row_sums = 0;
% if (known("taps") or 99) <= 25 then
#pragma unroll
% end
  for (int tap = 0; tap < args.taps; tap++) {
    const ${I} words = args.packed.LoadAligned<${I}>(column * args.column_words + (tap >> 2) * ${panel});
    const int at = start + tap_offset(KILN_ARGS, tap) + (column >> 2);
    const ${I} a = convert_${I}(as_char${panel}(args.staged.${panel == 4 and "Read" or "LoadAligned<int4>"}(at)));
    sums += as_${U}(a * (words << (24 - 8 * (tap & 3)) >> 24)), row_sums += as_${U}(a);
  }
  store(KILN_ARGS, complete(KILN_ARGS, sums, row_sums, column), p, column);
}
