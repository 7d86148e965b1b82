% prelude(function()
/* The pixel that stands for `i` on an axis of `size`, by OpenCV's border `mode`; -1 for the constant. */
KILN_INLINE int bordered(int i, int size, int mode) {
  if ((uint)i < (uint)size) return i;
  if (mode < 2) return mode == 0 ? -1 : i < 0 ? 0 : size - 1;
  const int period = mode == 3 ? size : mode == 2 ? 2 * size : max(2 * size - 2, 1);
  if (i < 0) i += period;
  if ((uint)i >= (uint)period) i = i < 0 ? period - 1 - (uint)~i % period : (uint)i % period;
  return i < size ? i : period - i - (mode == 2);
}
% end)
