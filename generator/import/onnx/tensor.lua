-- The tensors of the pipeline being made. Each points to the step that makes it, so whatever no
-- output depends on is simply never written.
local Size = require("onnx.size")
local check = require("common.check")
local list = require("onnx.list")

---@class onnx.Step
---@field op string
---@field with table<string, any> Tensors, numbers, sizes, booleans and lists of integers or sizes.
---@field typed? boolean The step must be told its output's type.
---@field node? string The name of the node that it stands for, once it has been scheduled.
---@field position? integer

---@class onnx.Tensor
---@field type string
---@field shape integer[]
---@field step? onnx.Step Neither an input nor a weight.
---@field array? onnx.Array A weight.
---@field ends? number[] Its extent, once that is known.
---@field label? string A name from the model.
---@field input? string The name of the model's input that it is.
---@field varies? boolean It depends on an input, or on a size that varies.
---@field doubt? string Why its elements were not worked out from those of its operands.
---@field part_of? onnx.Tensor The product that it is cut from, having been one of its own.
---@field filled_rows? onnx.Tensor How many of its rows are no padding.
---@field forms table<string, onnx.Tensor> Reshapes and transposes of it that exist already.
local Tensor = { MAX_RANK = 5 }
Tensor.__index = Tensor

---@return onnx.Tensor
function Tensor.new(fields)
  local rank = #fields.shape
  check(rank <= Tensor.MAX_RANK, "rank %d is not supported: the limit is 5", rank)
  check(fields.type ~= "double", "the type double is not supported")
  fields.forms = {}
  return setmetatable(fields, Tensor)
end

---@return boolean
function Tensor.is(thing) return getmetatable(thing) == Tensor end

---@param step onnx.Step
---@return string[] # The names of the arguments that are bound to tensors.
function Tensor.operands(step)
  return list.filter(
    list.sorted_keys(step.with),
    function(key) return Tensor.is(step.with[key]) end
  )
end

---@return boolean
function Tensor:is_real() return self.type == "float" or self.type == "half" end

---@return number largest Of a weight's magnitudes, as `Array:extent` has them.
---@return number least
function Tensor:extent()
  self.ends = self.ends or { self.array:extent() }
  return self.ends[1], self.ends[2]
end

---@return onnx.Tensor[] # Those that its step reads, if it has one.
function Tensor:sources()
  return self.step and list.pick(self.step.with, Tensor.operands(self.step)) or {}
end

local function is_varying(argument)
  if type(argument) ~= "table" then return false end
  return argument.varies or Size.is(argument) or list.varies(argument)
end

---Runs a standard op.
---@return onnx.Tensor
function Tensor.computed(op, with, type, shape)
  local step, varies = { op = op, with = with }, false
  for _, argument in pairs(with) do
    varies = varies or is_varying(argument)
  end
  return Tensor.new({ type = type, shape = shape, step = step, varies = varies })
end

---@return onnx.Tensor
function Tensor:reshape(shape)
  if list.equal(shape, self.shape) then return self end
  if self.step and self.step.op == "reshape" then return self.step.with.src:reshape(shape) end
  local key = "reshape" .. list.text(shape)
  self.forms[key] = self.forms[key]
    or Tensor.computed("reshape", { src = self, shape = shape }, self.type, shape)
  return self.forms[key]
end

---A shuffle of channels that were just joined is itself a join, along a new last axis.
---@param matrices onnx.Tensor
---@param order integer[]
---@return onnx.Tensor? # Their transpose, if each row of them is one part of a join.
local function interleaved(matrices, order)
  local rank, step = #order, matrices.step
  local joined = step and step.op == "reshape" and step.with.src
  local join = joined and joined.step and joined.step.op == "concat" and joined.step
  local swap = list.join(list.range(1, rank - 2), { rank, rank - 1 })
  if not join or join.with.axis ~= #joined.shape - 1 then return nil end
  if not list.equal(order, swap) then return nil end
  local keys, shape = Tensor.operands(join), list.pick(matrices.shape, order)
  local with = { axis = rank - 1 } ---@type table<string, any>
  for _, key in ipairs(keys) do
    local part = join.with[key]
    if #keys ~= shape[rank] or part.shape[#part.shape] ~= shape[rank - 1] then return nil end
    with[key] = part:reshape(list.with(shape, rank, 1))
  end
  return Tensor.computed("concat", with, matrices.type, shape)
end

---@return onnx.Tensor
function Tensor:transpose(order)
  local key = "transpose" .. list.text(order)
  local with = { src = self, perm = list.from_zero(order) }
  self.forms[key] = self.forms[key]
    or interleaved(self, order)
    or Tensor.computed("transpose", with, self.type, list.pick(self.shape, order))
  return self.forms[key]
end

---Spares a transpose the reshape after it, which strides could not follow.
---@param length integer
---@return onnx.Tensor? # If it is a transpose of whole rows of that length, one with those last.
function Tensor:transpose_of_rows(length)
  local with, rank = self.step and self.step.op == "transpose" and self.step.with, #self.shape
  local rows = with and with.perm[rank] == rank - 1 and Size.quotient(self.shape[rank], length)
  if not (with and rows) then return nil end
  if self.shape[rank] == length then return self end
  if rank == Tensor.MAX_RANK then return nil end
  local shape = list.join(list.with(with.src.shape, rank, rows), { length })
  local order = list.map(list.join(with.perm, { rank }), function(axis) return axis + 1 end)
  return with.src:reshape(shape):transpose(order)
end

return Tensor
