-- Decides which steps run in f32 and which results stay float, whatever the context's precision is.
-- A result stays float only for a reader that needs it so. All else is left to halves, for speed.
local Tensor = require("onnx.tensor")
local list = require("onnx.list")
local magnitudes = require("onnx.magnitudes")

local MOVES, PRODUCTS = magnitudes.MOVES, magnitudes.PRODUCTS
local EXPONENTIALS = list.set("exp sigmoid softmax softplus")
local MAGNIFIERS = list.set("log pow reciprocal rsqrt sqrt sub")

---Why a half may not do for a tensor.
---@class onnx.Risk
---@field wide? boolean It is likely to leave the range.
---@field widened? boolean It comes from a half model's own cast to float.
---@field delicate? boolean It comes from sums or exponentials alone. Its range is fine, but a
---difference from it, or its logarithm or reciprocal, would magnify its rounding.

---@return table<onnx.Tensor, onnx.Risk>
local function find_risks(steps, forced)
  local estimates, risks = magnitudes.estimate(steps, forced), {}
  for _, tensor in ipairs(steps) do
    local op, sources = tensor.step.op, tensor:sources()
    for _, each in ipairs(list.join(sources, { tensor })) do
      risks[each] = risks[each] or { wide = not magnitudes.fits(estimates[each]) }
    end
    local risk = risks[tensor]
    local widens = op == "cast" and sources[1].type == "half"
    local delicate, plain = false, PRODUCTS[op] or op == "cast"
    for _, source in ipairs(list.filter(sources, Tensor.is_real)) do
      widens = widens or risks[source].widened
      delicate = delicate or risks[source].delicate
      plain = plain or source.varies and not risks[source].delicate
    end
    risk.widened = widens and tensor.type == "float"
    risk.delicate = magnitudes.SUMS[op] or EXPONENTIALS[op] or delicate and not plain
  end
  return risks
end

---@param result onnx.Tensor
---@param key string Of an operand of its step.
---@param risk onnx.Risk The operand's.
---@param stays boolean Whether the result stays float.
local function needs_float(result, key, risk, stays)
  local step = assert(result.step)
  local op, operand = step.op, step.with[key]
  -- A move loses nothing that its result would not.
  if MOVES[op] then return stays end
  -- Arithmetic on constants runs once, at prepare.
  if not result.varies and not PRODUCTS[op] then return true end
  if operand.array then
    local largest, least = operand:extent()
    if key == "bias" then return risk.wide and largest > 1 end
    return risk.wide or (op == "mul" or op == "div") and not magnitudes.holds(least)
  end
  local magnified = MAGNIFIERS[op] or op == "div" and key == "b"
  return risk.wide or risk.widened or risk.delicate and (magnified or stays)
end

---@param steps onnx.Tensor[] The result of each step, in order.
---@param forced table<onnx.Tensor, boolean> Results whose steps the user wants in f32.
---@return table<onnx.Tensor, boolean> in_f32 The results of the steps that run in f32.
---@return table<onnx.Tensor, boolean> floats The results that stay float.
return function(steps, forced)
  local risks, in_f32, floats = find_risks(steps, forced), {}, {}
  for i = #steps, 1, -1 do
    local result = steps[i]
    in_f32[result] = forced[result] or floats[result]
    for _, key in ipairs(Tensor.operands(result.step)) do
      local operand = result.step.with[key]
      if operand:is_real() and needs_float(result, key, risks[operand], floats[result]) then
        local maker = operand.step
        local rounded = maker and maker.typed and operand.type == "half" -- As the model asks.
        in_f32[result], floats[operand] = true, maker and not rounded
      end
    end
  end
  -- Other readers of a float would give floats unless their steps said what they want.
  for _, result in ipairs(steps) do
    for _, source in ipairs(result:sources()) do
      in_f32[result] = in_f32[result] or floats[source]
    end
  end
  return in_f32, floats
end
