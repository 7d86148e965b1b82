% -- A binary heap in the scratch `entries`, which `held` reaches. At its root is the entry that comes first, or
% -- with `last_at_root` the one that comes last.
% local function above(a, b) return ("precedes(%s, %s)"):format(last_at_root and b or a, last_at_root and a or b) end
% prelude(function()
/* Puts an entry at `hole`, or as far below it as it belongs. */
KILN_INLINE void heap_sink(KILN_PARAMS, int root, int size, int hole, entry sinking) {
  for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
    const int other = min(child + 1, size - 1);
    const entry left = ${held.read("root + child")}, right = ${held.read("root + other")};
    const bool second = ${above("right", "left")};
    const entry rising = second ? right : left;
    if (!${above("rising", "sinking")}) break;
    ${held.write("rising", "root + hole")};
    hole = second ? other : child;
  }
  ${held.write("sinking", "root + hole")};
}

KILN_INLINE void heap_make(KILN_PARAMS, int root, int size) {
  for (int at = size / 2 - 1; at >= 0; at--) heap_sink(KILN_ARGS, root, size, at, ${held.read("root + at")});
}

/* Takes the root from a heap that had `size` entries. */
KILN_INLINE entry heap_pop(KILN_PARAMS, int root, int size) {
  const entry top = ${held.read("root")};
  heap_sink(KILN_ARGS, root, size - 1, 0, ${held.read("root + size - 1")});
  return top;
}
% end)
