% -- How a reduction ends: one member of the team stores the line's result.
% include("kernels/reduce/lines/store.cl", { T = result })
% prelude(function()
KILN_INLINE void store_result(KILN_PARAMS, line_share mine, fold_state a) {
  if (mine.member == 0 && mine.active)
    store_dst(KILN_ARGS, convert_${result}${lanes}(fold_result(KILN_ARGS, a)), mine.row * args.inner + mine.column, args.inner - mine.column);
}
% end)
