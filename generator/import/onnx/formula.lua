-- Works out the elements of a tensor that is made from sizes and constants alone, as a formula in
-- their index. That shows a mask to be causal, or indices to move nothing, at every size.
local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local folds = require("onnx.folds")
local list = require("onnx.list")

---`yes` where `test` is 0 or more, and otherwise `no`.
---@alias onnx.Choice {test: onnx.Count, yes: number, no: number}

---@alias onnx.Formula number|onnx.Size|onnx.Choice

local M = {}

local MAX_SCAN, MAX_VISITS, MAX_RAMP = 1 << 22, 500, 1 << 30
local UNKNOWN = "no formula is known"

local function is_choice(formula) return type(formula) == "table" and not Size.is(formula) end

---@return onnx.Formula
local function choice(test, yes, no)
  if yes == no or Size.at_most(0, test) then return yes end
  return Size.at_most(test, -1) and no or { test = test, yes = yes, no = no }
end

local function long_axes(shape)
  return list.filter(list.range(1, #shape), function(axis) return shape[axis] ~= 1 end)
end

---@return onnx.Count? # If the constant holds integers that are evenly spaced along each axis.
local function of_ramp(tensor, index)
  if tensor.type ~= "long" and tensor.type ~= "int" then return nil end
  local read, strides = tensor.array:reader(), list.strides(tensor.shape)
  local axes, first = long_axes(tensor.shape), read(0)
  local function at(place)
    local total = first
    for _, axis in ipairs(axes) do
      total = total + place(axis) * (read(strides[axis]) - first)
    end
    return total
  end
  for i = 0, list.count(tensor.shape) - 1 do
    local expected = at(function(axis) return i // strides[axis] % tensor.shape[axis] end)
    if read(i) ~= expected or math.abs(expected + 0.0) > MAX_RAMP then return nil end
  end
  return at(function(axis) return index[axis] end)
end

---@return onnx.Formula # Of a ramp, or a constant with one number on each side of a diagonal.
local function of_constant(tensor, index)
  local axes, count, read = long_axes(tensor.shape), list.count(tensor.shape), tensor.array:reader()
  if count == 1 then return read(0) end
  check(count > 0 and count <= MAX_SCAN, UNKNOWN)
  local ramp = of_ramp(tensor, index)
  if ramp then return ramp end
  check(#axes == 2, UNKNOWN)
  local width, yes, last = tensor.shape[axes[2]], read(0), 0
  while last + 1 < width and read(last + 1) == yes do
    last = last + 1
  end
  local no = read(width - 1)
  for i = 0, count - 1 do
    check(read(i) == (i % width <= i // width + last and yes or no), UNKNOWN)
  end
  return choice(index[axes[1]] + last - index[axes[2]], yes, no)
end

local OF_SIZES = {
  add = function(a, b) return a + b end,
  sub = function(a, b) return a - b end,
  mul = function(a, b) return a * b end,
  greater = function(a, b) return choice(a - b - 1, 1, 0) end,
  greater_equal = function(a, b) return choice(a - b, 1, 0) end,
  less = function(a, b) return choice(b - a - 1, 1, 0) end,
  less_equal = function(a, b) return choice(b - a, 1, 0) end,
}

---@param operands onnx.Formula[] Any choices must be by one test, or by its opposite.
---@return onnx.Formula
local function combined(tensor, operands)
  local op = tensor.step.op
  if list.varies(operands) then
    check(tensor.type == "long" or tensor.type == "int" or tensor.type == "bool", UNKNOWN)
    if op == "cast" then return check(tensor.type ~= "bool" and operands[1], UNKNOWN) end
    return check(OF_SIZES[op], UNKNOWN)(table.unpack(operands))
  end
  local fold = op == "cast" and function(x) return x end or folds.elementwise(op, tensor.step.with)
  local test = (list.filter(operands, is_choice)[1] or { test = 0 }).test
  local function branch(holds)
    local numbers = list.map(operands, function(operand)
      if not is_choice(operand) then return operand end
      check(operand.test == test or operand.test == -1 - test, UNKNOWN)
      return (operand.test == test) == holds and operand.yes or operand.no
    end)
    return Value.filled(tensor.type, {}, check(fold, UNKNOWN)(table.unpack(numbers))):number()
  end
  return choice(test, branch(true), branch(false))
end

---@return onnx.Count[] # The element of a tensor of that shape which broadcasts to the index.
local function broadcast_from(shape, index)
  return list.map(shape, function(size, i) return size == 1 and 0 or index[#index - #shape + i] end)
end

---For each op that moves elements, where in `src` the one at an index comes from.
---@type table<string, fun(with: table, index: onnx.Count[], shape: onnx.Count[]): onnx.Count[]>
local SOURCES = {
  expand = function(with, index) return broadcast_from(with.src.shape, index) end,
  reshape = function(with, index, shape)
    local from, to = long_axes(with.src.shape), long_axes(shape)
    local result = list.make(#with.src.shape, 0)
    check(list.equal(list.pick(with.src.shape, from), list.pick(shape, to)), UNKNOWN)
    for i, axis in ipairs(from) do
      result[axis] = index[to[i]]
    end
    return result
  end,
  slice = function(with, index)
    check(not with.steps, UNKNOWN)
    return list.map(index, function(at, axis) return at + with.starts[axis] end)
  end,
  transpose = function(with, index)
    local places = list.positions(with.perm)
    return list.make(#index, function(axis) return index[places[axis - 1]] end)
  end,
}

---@param budget {visits: integer}
---@return onnx.Formula
local function element(tensor, index, budget)
  budget.visits = budget.visits - 1
  check(budget.visits > 0 and not tensor.input, UNKNOWN)
  if tensor.array then return of_constant(tensor, index) end
  local op, with = tensor.step.op, tensor.step.with
  if op == "range" then return (with.start or 0) + index[1] * (with.step or 1) end
  if SOURCES[op] then return element(with.src, SOURCES[op](with, index, tensor.shape), budget) end
  if op == "concat" then
    local axis = with.axis + 1
    for _, part in ipairs(tensor:sources()) do
      if index[axis] < part.shape[axis] then return element(part, index, budget) end
      index = list.with(index, axis, index[axis] - part.shape[axis])
    end
  end
  check(op == "cast" or folds.elementwise(op, with), UNKNOWN)
  local operands = {}
  for _, key in ipairs({ "condition", "src", "a", "b" }) do
    local operand = with[key]
    if Tensor.is(operand) then
      operand = element(operand, broadcast_from(operand.shape, index), budget)
    end
    operands[#operands + 1] = operand
  end
  return combined(tensor, operands)
end

---@param x onnx.Value
---@return onnx.Formula?
---@return onnx.Count[] index What it is a formula in.
local function of(x)
  local index = list.map(
    x.shape,
    function(size) return Size.dim("i", 0, math.max(Size.most(size) - 1, 0), 1) end
  )
  local ok, formula = pcall(function() return element(x:laid(), index, { visits = MAX_VISITS }) end)
  return ok and formula or nil, index
end

---@param x onnx.Value
---@return number? # If every element is that at every size.
function M.number(x)
  local formula = of(x)
  return type(formula) == "number" and formula or nil
end

---@param x onnx.Value
---@return integer? # The axis along which it counts from 0, if it is the same along the others.
function M.counted_axis(x)
  local formula, index = of(x)
  return Size.is(formula) and list.positions(index)[formula] or nil
end

---@return boolean # Whether `n` is the same at every `index`.
local function is_free(n, index)
  return #Size.dims(list.join(index, { n })) == #Size.dims(index) + #Size.dims({ n })
end

---@param x onnx.Value Of integers.
---@return onnx.Count? first If `x` is that everywhere,
---@return integer? axis or counts up from it along this axis.
function M.counted_from(x)
  local formula, index = of(x)
  if not formula or is_choice(formula) then return nil end
  if is_free(formula, index) then return formula --[[@as onnx.Count]] end
  for axis, at in ipairs(index) do
    if is_free(formula - at, index) then return formula - at, axis end
  end
  return nil
end

---@param x onnx.Value
---@return boolean # Whether its elements count from 0, in row-major order.
function M.counts(x)
  local formula, index = of(x)
  if not Size.is(formula) then return false end
  local position = 0 ---@type onnx.Count
  for axis, stride in ipairs(list.strides(x.shape)) do
    position = position + index[axis] * stride
  end
  return formula == position
end

---@param x onnx.Value Of two axes or more.
---@return onnx.Count? position If `x` has one number wherever column <= row + position,
---@return number? seen which is this,
---@return number? hidden and this elsewhere.
function M.diagonal(x)
  local formula, index = of(x)
  if not is_choice(formula) then return nil end
  ---@cast formula onnx.Choice
  local function offset(test)
    local position = test - index[#index - 1] + index[#index]
    return is_free(position, index) and Size.at_most(0, position) and position
  end
  local position = offset(formula.test)
  if position then return position, formula.yes, formula.no end
  return offset(-1 - formula.test) or nil, formula.no, formula.yes
end

return M
