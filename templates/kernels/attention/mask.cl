% -- Reads the mask of one row, for `lanes` keys in a run, and applies a mask to `applied` scores.
% -- Keys past the last get the last one's.
% local T, Scores = types.float:vector(lanes), types.float:vector(applied)
% prelude(function()
% if params.maskless then
#define HAS_MASK false
KILN_INLINE int locate_mask(KILN_PARAMS, const attention_task *task, attention_row row) { return 0; }
KILN_INLINE ${T} read_mask(KILN_PARAMS, int row_at, int key) { return 0.0f; }
KILN_INLINE ${Scores} apply_mask(KILN_PARAMS, ${Scores} scores, ${Scores} given) { return scores; }
%   return
% end
#define HAS_MASK args.mask.Present()
KILN_INLINE int locate_mask(KILN_PARAMS, const attention_task *task, attention_row row) {
  return ${dense.origin("mask", "row.y")} + row.x * ${dense.stride("mask", -2)};
}

KILN_INLINE ${T} read_mask(KILN_PARAMS, int row_at, int key) {
  ${T} given;
% for i = 0, lanes - 1 do
  given${lanes == 1 and "" or (".s%x"):format(i)} = args.mask.Load<float>(row_at + min(key + ${i}, args.keys - 1) * ${dense.stride("mask", -1)});
% end
  return given;
}

KILN_INLINE ${Scores} apply_mask(KILN_PARAMS, ${Scores} scores, ${Scores} given) {
% if args.mask.element.float then
  return scores + given;
% else
  return given != 0.0f ? scores : (${Scores})(args.fill);
% end
}
% end)
