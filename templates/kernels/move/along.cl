% -- For an axis that is known only at run time. It is counted from the last, which is -1.
% prelude(function()
% -- 0 for an axis that does not exist. The axis is at most `last`, a constant that spares comparisons.
KILN_INLINE int position_along(move_place at, int axis, int last) {
  return last >= -1 && axis == -1 ? at.c : last >= -2 && axis == -2 ? at.x : last >= -3 && axis == -3 ? at.y :
      last >= -4 && axis == -4 ? at.z : axis == -5 ? at.b : 0;
}
% end)
