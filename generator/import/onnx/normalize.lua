-- Layer normalisation, which several operators and a pattern come down to.
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")

local M = {}

---@param x onnx.Value
---@param axis integer Normalises this axis and those after it.
---@param scale? onnx.Value
---@param bias? onnx.Value
---@return onnx.Value
function M.layer(x, axis, epsilon, scale, bias)
  local shape = list.part(x.shape, axis)
  if scale and (scale.rank > #shape or bias and bias.rank > #shape) then
    local scaled = compute.mul(M.layer(x, axis, epsilon), scale)
    return (bias and compute.add(scaled, bias) or scaled):reshape(x.shape)
  end
  local length = list.count(shape)
  local function row(value)
    if not value then return nil end
    return move.expand(value, list.broadcast(value.shape, shape)):reshape({ length }):laid()
  end
  local rows = x:reshape(list.join(list.part(x.shape, 1, axis - 1), { length }))
  local with = { scale = row(scale), bias = row(bias), epsilon = epsilon }
  return compute.by_rows("layer_norm", rows, with, length):reshape(x.shape)
end

return M
