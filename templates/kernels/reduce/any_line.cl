% -- Folds any set of axes in any storage, a slice at a time. Bit i of `reduced` marks the i-th axis from
% -- the last. Returns the fold's constants.
% local F = include("kernels/reduce/state.cl", { width = 4 })
% local function kept(i) return uniform(("bit(reduced, %d) ? 1 : src.shape[%d]"):format(i, -1 - i)) end
% local function folded(i) return uniform(("bit(reduced, %d) ? src.shape[%d] : 1"):format(i, -1 - i)) end
% prelude(function()
typedef struct { int s, x, y, z, b; } line_place;

% -- How far a line goes along each axis. Along the channels that is in elements.
KILN_INLINE line_place line_extent(KILN_PARAMS) {
  return (line_place){${folded(0)}, ${folded(1)}, ${folded(2)}, ${folded(3)}, ${folded(4)}};
}

% -- Where a line starts. Lines are counted in row-major order over the axes that are kept.
KILN_INLINE line_place line_start(KILN_PARAMS, int line) {
  line_place at;
  at.s = line % ${kept(0)} / 4;
  at.x = (line /= ${kept(0)}) % ${kept(1)};
  at.y = (line /= ${kept(1)}) % ${kept(2)};
  at.z = (line /= ${kept(2)}) % ${kept(3)};
  at.b = (line / ${kept(3)}) % ${kept(4)};
  return at;
}

% -- With `along` the channels are folded, and every lane gets the result. Otherwise each has its own line.
KILN_INLINE fold_state fold_line(KILN_PARAMS, line_place at, bool along) {
  const line_place extent = line_extent(KILN_ARGS);
  fold_state a = FOLD_EMPTY, earlier = a;
  int step = 0;
  for (int b = 0; b < extent.b; b++)
    for (int z = 0; z < extent.z; z++)
      for (int y = 0; y < extent.y; y++)
        for (int x = 0; x < extent.x; x++)
          for (int s = 0; s * 4 < extent.s; s++, step++) {
            const fold_vector value = args.src.Read<${F.scalar}>(at.x + x, at.y + y, at.z + z, at.s + s, at.b + b);
            a = fold_add(KILN_ARGS, a, value, args.src.Channels() - (at.s + s) * 4, step, along);
% -- A long run is folded in pieces: a float stops growing after 2^24 equal terms.
            if (${F.drifts} && step % 1024 == 1023) earlier = fold_merge(earlier, a), a = FOLD_EMPTY;
          }
  if (${F.drifts}) a = fold_merge(earlier, a);
  if (along) a = fold_merge_lanes(a);
  return a;
}
% end)
% return F
