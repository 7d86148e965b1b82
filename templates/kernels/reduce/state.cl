% -- The state of the op's fold, in vectors of `width` lanes, or "" for numbers. States merge in any order, so one kernel
% -- serves every fold, and a line can be shared between lanes, work-items and work-groups.
% --
% -- The fold's own file in folds/ defines:
% --   fold_state                a struct of vectors
% --   FOLD_EMPTY, FOLD_SINGLE   the state of no elements, and of one in each lane
% --   fold_merge                and perhaps fold_merge_subgroup, for numbers
% --   fold_result               a reduction's value; or, for a normalisation,
% --   fold_factor, fold_apply   what it computes once for a line, and then for each element
% --   fold_piece, PIECE_EMPTY   where merging each element would be slow. A few dozen elements all pass
% --                             through piece_survey, then through piece_add, and piece_state ends that
% --
% -- Returns the fold's constants from folds.lua, which the other files take as names.
% local F = require("kernels.reduce.folds").get(fold, args.src.element)
% F.result = args.dst.element == F.element and F.scalar or args.dst.element
% if F.normalizes then F.result = F.scalar end
% if F.scalar.bits == 64 then require("native").need("int64") end
% prelude(function()
typedef ${F.scalar}${width} fold_vector;
typedef ${F.index}${width} fold_index;
% include("kernels/reduce/folds/" .. F.file .. ".cl", F)
% if width == "" then return end

% if group > 1 then
% -- Adds `x`, the `step`-th vector of a line. Its lanes from `count` on are padding, and take no part.
% -- `along` says that they all lie on the one line.
KILN_INLINE fold_state fold_add(KILN_PARAMS, fold_state a, fold_vector x, int count, int step, bool along) {
% local numbers = "0"
% for lane = 1, width - 1 do numbers = numbers .. ", " .. lane end
  const fold_index lane = (fold_index)(${numbers});
% if F.file == "position" then
  const fold_index at = (along ? lane + step * ${width} : (fold_index)(step)) * (args.last_index ? -1 : 1);
  fold_state b = FOLD_SINGLE(x, at);
% else
  fold_state b = FOLD_SINGLE(x);
% end
  if (count < ${width}) {
% for _, field in ipairs(F.fields) do
    b.${field} = lane < count ? b.${field} : FOLD_EMPTY.${field};
% end
  }
  return fold_merge(a, b);
}
% end

% -- Leaves the merge of all lanes in each. Every round swaps lanes that are twice as far apart.
% local SWAPS = { "1032547698badcfe", "23016745ab89efcd", "45670123cdef89ab", "89abcdef01234567" }
KILN_INLINE fold_state fold_merge_lanes(fold_state a) {
  fold_state b;
% for round, swap in ipairs(SWAPS) do
%   if 1 << round > width then break end
%   for _, field in ipairs(F.fields) do
  b.${field} = a.${field}.s${swap:sub(1, width)};
%   end
  a = fold_merge(a, b);
% end
  return a;
}
% end)
% return F
