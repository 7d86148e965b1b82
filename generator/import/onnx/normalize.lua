-- Layer, RMS and group normalisation, which several operators and patterns come down to.
local Value = require("onnx.value")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")

local M = {}

---@param x onnx.Value
---@param axis integer Normalises this axis and those after it.
---@param scale? onnx.Value
---@param bias? onnx.Value
---@return onnx.Value
local function over_last_axes(op, x, axis, epsilon, scale, bias)
  local shape = list.part(x.shape, axis)
  if scale and (scale.rank > #shape or bias and bias.rank > #shape) then
    local scaled = compute.mul(over_last_axes(op, x, axis, epsilon), scale)
    return (bias and compute.add(scaled, bias) or scaled):reshape(x.shape)
  end
  local length = list.count(shape)
  local function row(value)
    if not value then return nil end
    return move.expand(value, list.broadcast(value.shape, shape)):reshape({ length }):laid()
  end
  local rows = x:reshape(list.join(list.part(x.shape, 1, axis - 1), { length }))
  local with = { scale = row(scale), bias = row(bias), epsilon = epsilon }
  return compute.by_rows(op, rows, with, length):reshape(x.shape)
end

function M.layer(...) return over_last_axes("layer_norm", ...) end

function M.rms(...) return over_last_axes("rms_norm", ...) end

---@param x onnx.Value
---@return boolean # Whether `M.group` takes it as it lies.
function M.suits_group(x)
  return x.rank >= 3 and x.rank <= 5 and list.equal(x.order, list.channels_last(x.rank))
end

---@param x onnx.Value
---@param scale onnx.Value One number for each channel, as is `bias`.
---@return onnx.Value
function M.group(x, groups, epsilon, scale, bias)
  local order = list.channels_last(x.rank)
  local with = { src = x:laid(order), scale = scale:laid(), bias = bias:laid() }
  with.groups, with.epsilon = groups, epsilon
  return Value.step("group_norm", with, x.type, x.shape, order)
end

return M
