% -- A position in a tensor, for the ops that move elements. Returns axes.lua.
% prelude(function()
typedef struct { int b, z, y, x, c; } move_place;
% end)
% return require("kernels.move.axes")
