-- Evenly spaced integers whose start or number varies, as a sequence's positions do.
local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local list = require("onnx.list")
local runs = require("onnx.runs")

local M = {}

local MAX_SCAN, MAX_INT = 1 << 20, 0x7fffffff

---@type table<string, onnx.Tensor> A model asks for the same positions many times.
local made = {}

---@param type string Either int or long.
---@param start onnx.Count
---@param count onnx.Count
---@param step integer
---@return onnx.Value # A vector.
function M.make(type, start, count, step)
  if step == 0 and not Size.is(start) then return Value.filled(type, { count }, start) end
  for _, n in ipairs({ start, step, start + count * step - step }) do
    check(Size.least(n) >= -MAX_INT and Size.most(n) <= MAX_INT, "%s does not fit an int", n)
  end
  local with = { count = count, start = start ~= 0 and start or nil }
  with.step = step ~= 1 and step or nil
  local key = type .. list.text({ start, count, step })
  made[key] = made[key] or Tensor.computed("range", with, type, { count })
  return Value.stored(made[key], { count }):typed()
end

---@param x onnx.Value
---@return onnx.Count? start If `x` is one line of integers that are known to be evenly spaced.
---@return integer? step
function M.find(x)
  local is_line = x.count == 1 or list.positions(x.shape)[x.count]
  if not is_line or x.type ~= "int" and x.type ~= "long" then return nil end
  if x.tensor then
    local step = #runs.merged(x.axes) < 2 and x.tensor.step or {}
    step = step.op == "reshape" and step.with.src.step or step
    if step.op ~= "range" then return nil end
    return step.with.start or 0, step.with.step or 1
  end
  if x.count < 2 or x.count > MAX_SCAN then return nil end
  local read = x.array:reader()
  local start, step = read(0), read(1) - read(0)
  for i = 0, x.count - 1 do
    if read(i) ~= start + i * step or math.abs(read(i) + 0.0) > MAX_INT // 2 then return nil end
  end
  return start --[[@as integer]], step --[[@as integer]]
end

return M
