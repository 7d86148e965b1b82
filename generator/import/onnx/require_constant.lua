-- Refuses a value that must be a constant, or known from the shapes, and names the inputs whose
-- fixing would make it one.
local Refusals = require("common.refusals")
local Size = require("onnx.size")
local folds = require("onnx.folds")
local list = require("onnx.list")

-- Besides the elementwise ones, these become no step when their operands are constants.
local FOLDED = list.set([[cast concat expand gather mean product reduce_max
  reduce_min reshape slice sum tile transpose]])

---@param value? onnx.Value
---@param what string
return function(value, what)
  if not value or value.elements or value.array then return end
  local reason, options = what .. " must be a constant", {}
  local tensors, seen = { value.tensor }, {}
  for _, tensor in ipairs(tensors) do
    local step = tensor.step
    if tensor.doubt then
      error(("%s must be known, but %s"):format(what, tensor.doubt), 0)
    elseif step and step.op == "range" then
      local dim = Size.dims({ step.with.count, step.with.start })[1]
      error(("%s, but depends on %s"):format(reason, dim.name), 0)
    elseif tensor.input then
      table.insert(options, Refusals.option("--const", tensor.input .. "=FILE"))
    elseif step and not (FOLDED[step.op] or folds.elementwise(step.op, {})) then
      error(reason .. ", but the model computes it", 0)
    end
    for _, source in ipairs(tensor:sources()) do
      if not seen[source] then table.insert(tensors, source) end
      seen[source] = true
    end
  end
  error({ reason = #options > 0 and reason or reason .. ", but is not folded", options = options })
end
