-- Matrix products, as NumPy's matmul has them.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local runs = require("onnx.runs")

local M = {}

---Lets a later scale and shift of each channel become part of the weights that made a value.
---@class onnx.Affine
---@field axis integer The channels.
---@field apply fun(scale: onnx.Value?, shift: onnx.Value): onnx.Value Takes constant vectors.

---@param weights onnx.Value
---@param factors onnx.Value Broadcast to them.
---@return onnx.Value
function M.scaled(weights, factors)
  local result = compute.cast(Value.constant(weights.array:scaled(factors.array)), weights.type)
  result.label = weights.label
  return result
end

---@return onnx.Value # The bias after a scale and a shift.
function M.shifted(bias, scale, shift)
  if not bias then return shift end
  return compute.add(scale and compute.mul(bias, scale) or bias, shift)
end

---@param weights onnx.Value [inputs, outputs], and fixed.
local function fully_connected(x, weights, bias)
  local with = { weights = weights:laid({ 2, 1 }), bias = bias and bias:laid() }
  local result = compute.by_rows("fully_connected", x, with, weights.shape[2])
  if weights.array then
    local function apply(scale, shift)
      return fully_connected(
        x,
        scale and M.scaled(weights, scale) or weights,
        M.shifted(bias, scale, shift)
      )
    end
    result.affine = { axis = x.rank, apply = apply }
  end
  return result
end

---@return onnx.Tensor tensor
---@return boolean? transposed Whether it was cheaper to give with its last two axes swapped.
local function matrices(x)
  local swapped = list.join(list.range(1, x.rank - 2), { x.rank, x.rank - 1 })
  if x.array or #runs.merged(x.axes) < 2 then return x:laid() end
  if #runs.merged(list.pick(x.axes, swapped)) < 2 then return x:laid(swapped), true end
  -- Strides can follow any order of the axes, so long as the last lies last.
  local long = list.filter(x.order, function(axis) return x.shape[axis] ~= 1 end)
  if long[#long] == x.rank - 1 then return x:laid(swapped), true end
  return x:laid()
end

---@param multiply fun(a: onnx.Value, b: onnx.Value, shape: integer[]): onnx.Value From rank 2.
---@return onnx.Value
function M.general(a, b, multiply)
  check(a.rank > 0 and b.rank > 0, "a scalar is no matrix")
  local left, right = a:raised(math.max(a.rank, 2)), b.rank == 1 and b:along(1, 2) or b
  local fits = left.shape[left.rank] == right.shape[right.rank - 1]
  check(fits, "cannot multiply %s by %s", list.text(a.shape), list.text(b.shape))
  check(a.count ~= 0 and b.count ~= 0, "an empty matrix is not supported")
  local batch = list.broadcast(
    list.part(left.shape, 1, left.rank - 2),
    list.part(right.shape, 1, right.rank - 2)
  )
  local rows, columns = { left.shape[left.rank - 1] }, { right.shape[right.rank] }
  local result = multiply(left, right, list.join(batch, rows, columns))
  return result:reshape(list.join(batch, a.rank > 1 and rows or {}, b.rank > 1 and columns or {}))
end

---@param transposed integer An attribute. A vector has no transpose.
---@return onnx.Value
function M.oriented(x, transposed)
  if transposed == 0 or x.rank < 2 then return x end
  return x:transpose(list.join(list.range(1, x.rank - 2), { x.rank, x.rank - 1 }))
end

---@return onnx.Value
function M.matmul(a, b)
  return M.general(a, b, function(left, right, shape)
    if right.rank == 2 and right:is_fixed() then return fully_connected(left, right) end
    local with = {}
    with.a, with.transpose_a = matrices(left)
    with.b, with.transpose_b = matrices(right)
    return Value.step("matmul", with, a.type, shape)
  end)
end

---@param x onnx.Value Nothing else uses it.
---@return onnx.Value # The sum, as the bias of the step that made `x` where that can be.
function M.add_bias(x, bias)
  local affine = x.affine
  if affine and bias.array and bias.rank <= x.rank then
    local channels = x.shape[affine.axis]
    local shape = list.with(list.make(x.rank, 1), affine.axis, channels)
    if list.equal(list.raised(bias.shape, x.rank), shape) or bias.count == 1 then
      return affine.apply(nil, move.expand(bias:reshape({ bias.count }), { channels }))
    end
  end
  return compute.add(x, bias)
end

---@param bias onnx.Value One number for each item of the last axis.
---@param alone? boolean Nothing else uses `x`.
---@return onnx.Value
function M.biased(x, bias, alone)
  local fits = x.rank > 0 and list.equal(bias.shape, { x.shape[x.rank] })
  check(fits, "the bias %s does not fit %s", list.text(bias.shape), list.text(x.shape))
  return alone and M.add_bias(x, bias) or compute.add(x, bias)
end

return M
