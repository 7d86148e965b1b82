-- The constants of each reduction and normalisation. What it computes is C, in folds/.
local types = require("lang.types").all

local M = {}

---@class kiln.Fold
---@field file string Its code in folds/.
---@field fields string[] The members of its `fold_state`.
---@field normalizes boolean It has `fold_factor` and `fold_apply` in place of `fold_result`.
---@field surveys boolean It has a `fold_piece`.
---@field subgroups boolean It has `fold_merge_subgroup`.
---@field drifts boolean Rounding errors grow with the length of a run.
---@field element kiln.Type
---@field scalar kiln.Type What the elements are folded in.
---@field index kiln.Type The integer of that size.

local FOLDS = {
  sum = { file = "sum", fields = { "sum" }, drifts = true },
  product = { file = "product", fields = { "product" } },
  max = { file = "extreme", fields = { "best" } },
  argmax = { file = "position", fields = { "best", "at" } },
  softmax = {
    file = "softmax",
    fields = { "top", "sum" },
    drifts = true,
    normalizes = true,
    surveys = true,
  },
  rms = { file = "squares", fields = { "sum" }, drifts = true, normalizes = true },
  standardize = {
    file = "moments",
    fields = { "count", "mean", "squares" },
    drifts = true,
    normalizes = true,
    surveys = true,
  },
}
FOLDS.mean, FOLDS.min, FOLDS.argmin = FOLDS.sum, FOLDS.max, FOLDS.argmax
FOLDS.log_softmax = FOLDS.softmax

---@param name string
---@param element kiln.Type
---@return kiln.Fold
function M.get(name, element)
  local fold, wide = FOLDS[name], element.bits == 64 or name == "mean"
  local scalar = element.float and types.float or wide and types.long or types.int
  return {
    file = fold.file,
    fields = fold.fields,
    normalizes = fold.normalizes or false,
    surveys = fold.surveys or false,
    subgroups = name == "sum" or name == "mean" or fold.surveys or false,
    drifts = fold.drifts and element.float or false,
    element = element,
    scalar = scalar,
    index = scalar == types.long and types.long or types.int,
  }
end

---Code for `batch[k]` in a loop with a long body. Where that may stay rolled, literal indices
---keep the array in registers.
---@param env table The template's `_ENV`.
---@param count integer The array's length.
---@return string
function M.batch_at(env, count)
  if env.backend ~= "opencl" or env.class.unrolls then return "batch[k]" end
  local code = ("batch[%d]"):format(count - 1)
  for k = count - 2, 0, -1 do code = ("k == %d ? batch[%d] : %s"):format(k, k, code) end
  return "(" .. code .. ")"
end

return M
