% -- For an axis that is known only at run time. It is counted from the last, which is -1.
% prelude(function()
% -- 0 for an axis that does not exist.
KILN_INLINE int position_along(move_place at, int axis) {
  return axis == -1 ? at.c : axis == -2 ? at.x : axis == -3 ? at.y : axis == -4 ? at.z : axis == -5 ? at.b : 0;
}
% end)
