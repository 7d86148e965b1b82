-- Arithmetic on values. Constants are folded; anything else becomes a step, in the layout that its
-- operands have already.
local Array = require("onnx.array")
local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local folds = require("onnx.folds")
local list = require("onnx.list")
local measures = require("onnx.measures")
local move = require("onnx.move")
local runs = require("onnx.runs")

local M = {}

-- A larger constant is left to a step, which runs once at prepare.
local MAX_FOLD = 1 << 17

local function foldable(operands, count)
  -- Lua's integers are signed.
  return Size.most(count) <= MAX_FOLD
    and list.all(operands, function(operand) return operand.array and operand.type ~= "ulong" end)
end

local function folded(fold, operands, type, shape)
  local function none() end
  local read = list.map(operands, function(operand) return operand.array:expand(shape):reader() end)
  local a, b, c = read[1], read[2] or none, read[3] or none
  return Value.constant(Array.generate(type, shape, function(i) return fold(a(i), b(i), c(i)) end))
end

---@return onnx.Value # The largest that is no constant; of equals the latest, to fuse with.
local function leader(operands)
  local function rank(value)
    local step = value.tensor and value.tensor.step
    local lateness = step and 1 - 1 / (step.position or 1e6) or 0
    return value.array and -1 or Size.most(value.count) + lateness / 2
  end
  local lead = operands[1]
  for _, operand in ipairs(operands) do
    if rank(operand) > rank(lead) then lead = operand end
  end
  return lead
end

local function without_leading_ones(shape)
  local first = 1
  while shape[first] == 1 do
    first = first + 1
  end
  return list.part(shape, first)
end

---@return onnx.Tensor # Broadcasts as the operand does, once the axes are in the given order.
local function broadcasting(operand, order)
  local raised = operand:raised(#order)
  local shape = list.pick(raised.shape, order)
  if operand.array then return raised:laid(order, without_leading_ones(shape)) end
  local tensor = raised:arranged(order)
  local fits = #tensor.shape <= #order and list.equal(list.raised(tensor.shape, #order), shape)
  return fits and tensor or tensor:reshape(shape)
end

---Where no operand broadcasts, a step can take any shape. In that of the transpose which brings the
---leader into order, it can read the leader with strides, or be fused into the transpose.
---@return integer[]?
local function transposed_shape(lead, operands, order)
  local full = list.all(operands, function(x) return x.tensor and x.count == lead.count end)
  local tensor = full and lead:raised(#order):arranged(order)
  return tensor and tensor ~= lead.tensor and tensor.shape or nil
end

local function narrowed(x) return x.uniform and Value.constant(x.uniform) or x end

local function broadcast_shape(operands)
  local shape = {}
  for _, operand in ipairs(operands) do
    shape = list.broadcast(shape, operand.shape)
  end
  return shape
end

---@return onnx.Value
local function elementwise_step(op, names, operands, type, scalars)
  local shape, with = broadcast_shape(operands), {}
  local count = list.count(shape)
  -- Operands that lie alike need no particular shape, so no reshape comes between fusable steps.
  local lead = leader(operands)
  local alike = lead.tensor
    and list.all(operands, function(operand)
      if operand.array then return operand.count == 1 end
      return operand.count == count and runs.same(operand.axes, lead.axes)
    end)
  local order = lead:raised(#shape).order
  local moved = not alike and transposed_shape(lead, operands, order)
  local stored = alike and lead.tensor.shape or moved or {}
  for i, operand in ipairs(operands) do
    local tensor
    if names[i] == "b" and operand:is_float() and operand:number() then
      tensor = operand:number()
    elseif alike then
      tensor = operand.array and operand:laid(nil, {}) or operand.tensor:reshape(stored)
    elseif moved then
      tensor = operand:raised(#order):laid(order, moved)
    else
      tensor = broadcasting(operand, order)
      stored = list.broadcast(stored, tensor.shape)
    end
    with[names[i]] = tensor
  end
  for name, scalar in pairs(scalars or {}) do
    with[name] = scalar
  end
  local result = Tensor.computed(op, with, type, stored)
  return alike and lead:like(result):reshape(shape) or Value.stored(result, shape, order)
end

---Runs an elementwise op of the standard library, with broadcasting.
---@param names string[] The op's names for the operands.
---@param operands onnx.Value[]
---@param type string The result's.
---@param scalars? table<string, any>
---@return onnx.Value
function M.elementwise(op, names, operands, type, scalars)
  local shape = broadcast_shape(operands)
  local count, fold = list.count(shape), folds.elementwise(op, scalars or {})
  if count == 0 then return Value.filled(type, shape, 0) end
  if fold and foldable(operands, count) then return folded(fold, operands, type, shape) end
  local known, doubt = measures.elementwise(op, operands, type, shape, scalars or {})
  if known then return known end
  -- Callers may mark the step of an op that has no fold, so that must come last.
  local narrow = list.map(operands, narrowed)
  if fold and not list.equal(narrow, operands) then
    return move.expand(M.elementwise(op, names, narrow, type, scalars), shape)
  end
  local result = elementwise_step(op, names, operands, type, scalars)
  result.tensor.doubt = doubt
  return result
end

---@param x onnx.Value
---@return onnx.Value
function M.unary(op, x, scalars, type)
  return M.elementwise(op, { "src" }, { x }, type or x.type, scalars)
end

local function is_number(operand) return type(operand) == "number" or Size.is(operand) end

---A number or a size takes the type of the other operand, but is not rounded to a half.
---@return onnx.Value a
---@return onnx.Value b
---@return string type
local function valued(a, b)
  local shared = (is_number(a) and b or a).type
  local function value(operand)
    if not is_number(operand) then return operand end
    local type = shared == "half" and "float" or shared
    if Size.is(operand) then return M.cast(measures.of("long", {}, { operand }), type) end
    return Value.filled(type, {}, operand)
  end
  return value(a), value(b), shared
end

local COMMUTATIVE = list.set("add mul")

---@param a onnx.Value|number|onnx.Size
---@param b onnx.Value|number|onnx.Size
---@return onnx.Value
function M.binary(op, a, b, scalars)
  local left, right, type = valued(a, b)
  local swapped = COMMUTATIVE[op] and left.array and not right.array
  local operands = swapped and { right, left } or { left, right }
  if folds.COMPARISONS[op] then type = "bool" end
  return M.elementwise(op, { "a", "b" }, operands, type, scalars)
end

for _, op in ipairs(list.words("add sub mul div min max equal")) do
  M[op] = function(a, b) return M.binary(op, a, b) end
end

---@return onnx.Value
function M.select(condition, if_true, if_false)
  local a, b, type = valued(if_true, if_false)
  if condition.array and condition.count == 1 then
    local chosen, other = a, b
    if condition:number() == 0 then
      chosen, other = b, a
    end
    local shape = list.broadcast(list.broadcast(condition.shape, other.shape), chosen.shape)
    if list.equal(shape, chosen.shape) then return M.cast(chosen, type) end
  end
  return M.elementwise("select", { "condition", "a", "b" }, { condition, a, b }, type)
end

---@return onnx.Value
function M.cast(x, type)
  if x.type == type then return x end
  if x.array then return Value.constant(x.array:copy(type)) end
  if x.uniform then return Value.spread(x.uniform:copy(type), x.shape) end
  local known, doubt = measures.cast(x, type)
  if known then return known end
  local result = M.unary("cast", x, nil, type):typed()
  result.tensor.doubt = doubt
  return result
end

---@param op string `sum`, `mean`, `product`, `reduce_min` or `reduce_max`.
---@param axes integer[] At least one.
---@return onnx.Value # The axes are kept, with size 1.
function M.reduce(op, x, axes)
  local reduced, length = list.positions(axes), list.count(list.pick(x.shape, axes))
  local shape = list.map(x.shape, function(size, axis) return reduced[axis] and 1 or size end)
  check(length > 0, "reducing an empty axis is not supported")
  if length == 1 then return x end
  if foldable({ x }, x.count) then
    local read = x.array:transpose(list.join(list.other_axes(axes, x.rank), axes)):reader()
    return Value.constant(Array.generate(x.type, shape, folds.reduction(op, read, length)))
  end
  local known = measures.reduce(op, x, shape)
  if known then return known end
  local places = list.map(axes, function(axis) return x:place(axis) end)
  table.sort(places)
  if op == "mean" and x:is_float() and x.rank == 4 and list.equal(places, { 1, 2 }) then
    return x:through("global_average_pool", {}, shape)
  end
  return x:through(op, { axes = places, keep_dims = true }, shape)
end

---Runs an op that treats each row of the last axis alone, whatever order the rows lie in.
---@param size integer The length of the rows that it gives.
---@return onnx.Value
function M.by_rows(op, x, with, size)
  local order = x:order_ending(x.rank)
  local rows, length = x:arranged(order), x.shape[x.rank]
  local strided = op == "fully_connected" and rows:transpose_of_rows(length)
  if strided then
    rows = strided
  elseif rows.shape[#rows.shape] ~= length or #rows.shape > 4 then
    local shape = x.rank <= 4 and list.pick(x.shape, order)
    rows = rows:reshape(shape or { list.count(list.part(x.shape, 1, x.rank - 1)), length })
  end
  with.src = rows
  local result = Tensor.computed(op, with, x.type, list.with(rows.shape, #rows.shape, size))
  return Value.stored(result, list.with(x.shape, x.rank, size), order)
end

---@param op string `softmax` or `log_softmax`.
---@return onnx.Value
function M.softmax(op, x, axis) return x:through(op, { axis = x:place(axis) }) end

return M
