% prelude(function()
/* Keys's cubic, at a distance that is not negative. */
KILN_INLINE float cubic_weight(float d, float a) {
  return d <= 1 ? ((a + 2) * d - a - 3) * d * d + 1 : d < 2 ? (((d - 5) * d + 8) * d - 4) * a : 0;
}
% end)
