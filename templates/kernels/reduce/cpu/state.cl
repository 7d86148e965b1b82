% -- The state of the fold on a CPU, in vectors of 16. Returns the fold's constants.
% local F = include("kernels/reduce/state.cl", { width = 16 })
% if not F.scalar.float then unsupported("integers take the portable forms") end
% include("kernels/cpu/cache.cl")
% prelude(function()
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
% if F.file == "position" then
#define FOLD_AT(x, at) FOLD_SINGLE(x, (fold_index)(at) * (args.last_index ? -1 : 1))
% else
#define FOLD_AT(x, at) FOLD_SINGLE(x)
% end
% end)
% return F
