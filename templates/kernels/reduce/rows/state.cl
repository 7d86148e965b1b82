% -- The kernels of this folder fold each row of a contiguous [outer, n] tensor of floats, with a team of
% -- `args.team` neighbouring work-items. A state is of single numbers. Returns the fold's constants.
% local F = include("kernels/reduce/state.cl", { width = "" })
% if not F.scalar.float then unsupported("integers take the portable forms") end
% if needs("subgroups") and not F.subgroups then unsupported("it has no merge for sub-groups") end
% include("kernels/reduce/rows/team.cl", F)
% include("kernels/move/flat.cl", { T = F.result, vector = F.normalizes and known("vector") })
% prelude(function()
% if not F.surveys then
typedef fold_state fold_piece;
#define PIECE_EMPTY FOLD_EMPTY
#define piece_survey(p, x) (p)
#define piece_state(p, count) (p)
% end

% -- Adds `x`, which lies at `at` in its row.
KILN_INLINE fold_piece piece_take(KILN_PARAMS, fold_piece p, float x, int at) {
% if F.surveys then
  return piece_add(p, x);
% elseif F.file == "position" then
  return fold_merge(p, FOLD_SINGLE(x, args.last_index ? -at : at));
% else
  return fold_merge(p, FOLD_SINGLE(x));
% end
}

% if F.normalizes then
KILN_INLINE float normalize_element(KILN_PARAMS, float x, int at, fold_state a, float factor) {
  x = fold_apply(a, factor, x);
%   if params.affine then
  if (args.scale.Present()) x *= args.scale.Load<float>(at);
%   end
%   if params.biased then
  if (args.bias.Present()) x += args.bias.Load<float>(at);
%   end
  return x;
}
% end
% end)
% return F
