-- Decides which steps run in f32 and which results stay float, whatever the context's precision is.
-- A result stays float only for a reader that needs it so. All else is left to halves, for speed.
local Tensor = require("onnx.tensor")
local list = require("onnx.list")
local magnitudes = require("onnx.magnitudes")

local MOVES, PRODUCTS = magnitudes.MOVES, magnitudes.PRODUCTS
local EXPONENTIALS = list.set("exp sigmoid softmax softplus")
local MAGNIFIERS = list.set("log pow reciprocal rsqrt sqrt sub")
local ROUNDINGS = list.set("ceil equal floor mod round")
local PERIODIC = list.set("cos sin tan")
local ARITHMETIC = list.set("add clip div max min mul sub")
local PLACES = list.set("boxes grid") -- Operands that hold places in a picture.
local BESIDE_HALVES = list.set("boxes grid mask") -- Those that may be floats in any precision.
local COARSE = 64 -- From here on, a half is a thirty-second or more from some numbers.

---Why a half may not do for a tensor.
---@class onnx.Risk
---@field wide? boolean It is likely to leave the range.
---@field widened? boolean It comes from a half model's own cast to float.
---@field delicate? boolean It comes from sums or exponentials alone. Its range is fine, but a
---difference from it, or its logarithm or reciprocal, would magnify its rounding.
---@field whole? boolean It holds integers that were cast to float.
---@field scaled? boolean It is a product or a quotient, and so may be an angle of many turns.
---@field worked? boolean It comes from plain arithmetic, which costs little in float.

---@return table<onnx.Tensor, onnx.Risk>
local function find_risks(steps, estimates)
  local risks = {}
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
    local function all_are(key)
      return list.all(sources, function(source) return risks[source][key] end)
    end
    local counts = (PRODUCTS[op] or op == "mul") and all_are("whole")
    risk.delicate = magnitudes.SUMS[op] or EXPONENTIALS[op] or counts or delicate and not plain
    risk.whole = op == "cast" and not sources[1]:is_real() or MOVES[op] and all_are("whole")
    risk.scaled = op == "mul" or op == "div" or MOVES[op] and all_are("scaled")
    risk.worked = ARITHMETIC[op]
      or MOVES[op] and #list.filter(sources, function(each) return risks[each].worked end) > 0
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
    if PLACES[key] then return true end
    if key == "bias" then return risk.wide and largest > 1 end
    if (op == "add" or op == "sub") and largest >= COARSE then return true end
    return risk.wide or (op == "mul" or op == "div") and not magnitudes.holds(least)
  end
  if PERIODIC[op] and risk.scaled then return true end
  local rounded = ROUNDINGS[op] or op == "cast" and not result:is_real()
  local magnified = rounded or MAGNIFIERS[op] or op == "div" and key == "b"
  return risk.wide or risk.widened or risk.delicate and (magnified or stays)
end

---@return table<onnx.Tensor, true> # The outputs that are forced, or leave the range by what is.
local function find_float_outputs(steps, forced, outputs, estimates)
  local usual, found = magnitudes.estimate(steps, {}), {}
  for _, output in ipairs(outputs) do
    if output.step and output.type == "float" then
      local estimate = estimates[output]
      local grown = not magnitudes.fits(estimate) and estimate[1] > usual[output][1]
      if forced[output] or grown then found[output] = true end
    end
  end
  return found
end

---@param steps onnx.Tensor[] The result of each step, in order.
---@param forced table<onnx.Tensor, true> Inputs and results that the user wants in float.
---@param outputs onnx.Tensor[]
---@return table<onnx.Tensor, boolean> in_f32 The results of the steps that run in f32.
---@return table<onnx.Tensor, boolean> floats The tensors that stay float.
---@return table<onnx.Tensor, boolean> float_outputs The outputs that those reach unscaled.
return function(steps, forced, outputs)
  local estimates = magnitudes.estimate(steps, forced)
  local risks, in_f32, floats = find_risks(steps, estimates), {}, {}
  local float_outputs = next(forced) and find_float_outputs(steps, forced, outputs, estimates) or {}
  for output in pairs(float_outputs) do
    floats[output] = true
  end
  local places = {}
  for i = #steps, 1, -1 do
    local result = steps[i]
    in_f32[result] = forced[result] or floats[result]
    for _, key in ipairs(Tensor.operands(result.step)) do
      local operand = result.step.with[key]
      local place = (PLACES[key] or places[result]) and risks[operand].worked
      places[operand] = places[operand] or place
      local risk, stays = risks[operand], floats[result]
      if operand:is_real() and (place or needs_float(result, key, risk, stays)) then
        local maker = operand.step
        local rounded = maker and maker.typed and operand.type == "half" -- As the model asks.
        floats[operand] = maker and not rounded
        if not BESIDE_HALVES[key] or PLACES[key] and operand.array then in_f32[result] = true end
      end
    end
  end
  -- Other readers of a float would give floats unless their steps said what they want.
  for _, result in ipairs(steps) do
    for _, key in ipairs(Tensor.operands(result.step)) do
      local source = result.step.with[key]
      local float = floats[source] or forced[source] and not source.step
      in_f32[result] = in_f32[result] or float and not BESIDE_HALVES[key]
    end
  end
  return in_f32, floats, float_outputs
end
