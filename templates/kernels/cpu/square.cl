% -- Defines transpose_square, for eight vectors of eight T. Its steps are those that vector units have: they
% -- interleave within 16 bytes, and trade halves.
% local narrow = T.bits < 32
% prelude(function()
KILN_INLINE void interleave(${T}8 *a, ${T}8 *b) {
  const ${T}16 both = (${T}16)(*a, *b);
  *a = both.${narrow and "s08192a3b" or "s08194c5d"};
  *b = both.${narrow and "s4c5d6e7f" or "s2a3b6e7f"};
}

KILN_INLINE void transpose_square(${T}8 *rows) {
#pragma unroll
  for (int i = 0; i < 4; i++) {
% if narrow then
    interleave(rows + i, rows + i + 4);
% else
    const ${T}8 upper = rows[i], lower = rows[i + 4];
    rows[i] = (${T}8)(upper.lo, lower.lo);
    rows[i + 4] = (${T}8)(upper.hi, lower.hi);
% end
  }
#pragma unroll
  for (int i = 0; i < 8; i += 4) {
    interleave(rows + i, rows + i + 2), interleave(rows + i + 1, rows + i + 3);
    interleave(rows + i, rows + i + 1), interleave(rows + i + 2, rows + i + 3);
  }
}
% end)
