-- Keeps one copy of a weight that several steps use, as a language model's embedding serves its
-- last layer too. Exporters may have copied or transposed it, so weights are told by their numbers.
local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local list = require("onnx.list")
local magnitudes = require("onnx.magnitudes")

local LEAST_SHARED = 1 << 12 -- Smaller weights are worth more under their own names.
local LEAST_IN_PLACE = 1 << 18

---@param weight onnx.Tensor
---@param kept onnx.Tensor As many elements, of the same type.
---@param may_move boolean Whether a step may stand for the weight.
---@return onnx.Tensor? # What gives the weight, if that is made of the same numbers.
local function form_of(weight, kept, may_move)
  local same_shape = list.equal(weight.shape, kept.shape)
  if (same_shape or may_move) and weight.array:equals(kept.array) then
    return kept:reshape(weight.shape)
  end
  local sides = { weight.shape[2], weight.shape[1] }
  local flipped = may_move and #weight.shape == 2 and list.equal(kept.shape, sides)
  if flipped and weight.array:equals(kept.array:reshape(sides):transpose({ 2, 1 })) then
    return kept:transpose({ 2, 1 })
  end
end

---@param groups table<string, onnx.Tensor[]> The weights so far, by what their forms have alike.
---@return onnx.Tensor
local function shared(weight, groups, may_move)
  local count = list.count(weight.shape)
  if count < LEAST_SHARED then return weight end
  local read = weight.array:reader()
  local key = table.concat({ weight.type, count, read(0), read(count - 1) }, " ")
  groups[key] = groups[key] or {}
  for _, kept in ipairs(groups[key]) do
    local form = kept == weight and weight or form_of(weight, kept, may_move)
    if form then return form end
  end
  table.insert(groups[key], weight)
  return weight
end

---A fully connected step would pack a second copy of the table. A product packs only its right
---side, so the table goes on the left, if the transposed result is much smaller than the table.
---@param result onnx.Tensor Of a fully connected step.
local function multiply_in_place(result)
  local step, type = assert(result.step), result.type
  local weights, bias = step.with.weights, step.with.bias
  local outputs, inputs = table.unpack(weights.shape)
  local rows = list.count(result.shape) // outputs
  if outputs * inputs < LEAST_IN_PLACE or 2 * Size.most(rows) > inputs then return end
  local with = { a = weights, b = step.with.src:reshape({ rows, inputs }), transpose_b = true }
  local columns = Tensor.computed("matmul", with, type, { outputs, rows })
  local product = rows == 1 and columns:reshape({ 1, outputs }) or columns:transpose({ 2, 1 })
  if bias then product = Tensor.computed("add", { a = product, b = bias }, type, product.shape) end
  step.op, step.with, result.part_of = "reshape", { src = product, shape = result.shape }, columns
end

---Changes the steps in place. Those that it adds have no position yet.
---@param steps onnx.Tensor[] The result of each step, in order.
return function(steps)
  local groups, gathered = {}, {}
  for _, tensor in ipairs(steps) do
    local step = assert(tensor.step)
    local may_move = magnitudes.PRODUCTS[step.op] ~= nil or step.op == "gather"
    for _, key in ipairs(Tensor.operands(step)) do
      if step.with[key].array then step.with[key] = shared(step.with[key], groups, may_move) end
    end
    if step.op == "gather" and tensor.varies then gathered[step.with.src] = step.with.src.array end
  end
  for _, tensor in ipairs(steps) do
    local tied = tensor.step.op == "fully_connected" and gathered[tensor.step.with.weights]
    if tied and tensor.varies then multiply_in_place(tensor) end
  end
end
