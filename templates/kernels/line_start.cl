% -- Defines `int NAME(KILN_PARAMS, int line)`, which gives the offset of a line along the axis `along`. Lines are
% -- counted over the other axes of the tensor `over`, up to the axis `last`. In the expression `stride`, @ is an axis.
% prelude(function()
KILN_INLINE int ${name}(KILN_PARAMS, int line) {
  int start = 0;
% for axis = last, -5, -1 do
%   local size = ("along == %d ? 1 : %s.shape[%d]"):format(axis, over, axis)
%   if known(size) ~= 1 then
  start += line % ${uniform(size)} * ${uniform((stride:gsub("@", axis)))};
  line /= ${uniform(size)};
%   end
% end
  return start;
}
% end)
