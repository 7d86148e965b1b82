% -- Defines transpose_square, for eight vectors of eight T. Its steps are those that vector units have:
% -- two that interleave within halves, and one that trades halves.
% prelude(function()
KILN_INLINE void interleave(${T}8 *a, ${T}8 *b) {
  const ${T}16 both = (${T}16)(*a, *b);
  *a = both.s08194c5d;
  *b = both.s2a3b6e7f;
}

KILN_INLINE void transpose_square(${T}8 *rows) {
#pragma unroll
  for (int i = 0; i < 8; i += 4) {
    interleave(rows + i, rows + i + 2), interleave(rows + i + 1, rows + i + 3);
    interleave(rows + i, rows + i + 1), interleave(rows + i + 2, rows + i + 3);
  }
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const ${T}8 upper = rows[i], lower = rows[i + 4];
    rows[i] = (${T}8)(upper.lo, lower.lo);
    rows[i + 4] = (${T}8)(upper.hi, lower.hi);
  }
}
% end)
