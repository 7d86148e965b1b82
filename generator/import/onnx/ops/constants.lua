-- Operators whose work is done at import.
local Array = require("onnx.array")
local Size = require("onnx.size")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local measures = require("onnx.measures")
local operator = require("onnx.operator")
local progression = require("onnx.progression")
local proto = require("onnx.proto")

local define = operator.define
local ops = {}

local function vector(type, numbers) return numbers and Value.of(type, { #numbers }, numbers) end

local function scalar(type, number) return number and Value.of(type, {}, { number }) end

ops.Constant = define("", {
  value = operator.TENSOR,
  value_float = operator.FLOAT,
  value_floats = operator.FLOATS,
  value_int = operator.INT,
  value_ints = operator.INTS,
}, function(node)
  local value = node.value
    or scalar("float", node.value_float)
    or vector("float", node.value_floats)
    or scalar("long", node.value_int)
    or vector("long", node.value_ints)
  return (check(value, "it has no value"))
end)

ops.ConstantOfShape = define("shape:index!", { value = operator.TENSOR }, function(node, shape)
  local value = node.value or scalar("float", 0)
  return Value.filled(value.type, shape:numbers(), operator.scalar(value, "value"))
end)

ops.Shape = define("x:any", { start = 0, ["end"] = operator.INT }, function(node, x)
  local function clamped(axis)
    return math.max(0, math.min(axis < 0 and axis + x.rank or axis, x.rank))
  end
  local sizes = list.part(x.shape, clamped(node.start) + 1, clamped(node["end"] or x.rank))
  return measures.of("long", { #sizes }, sizes)
end)

ops.Size = define("x:any", {}, function(_, x) return measures.of("long", {}, { x.count }) end)

---@return integer # ceil((limit - start) / delta), with no rounding, and no overflow on the way.
local function integer_steps(start, limit, delta)
  local rest = limit % delta - start % delta
  return limit // delta - start // delta + (rest ~= 0 and (rest > 0) == (delta > 0) and 1 or 0)
end

---@param inputs onnx.Value[] Some are sizes that vary.
local function varying_range(inputs)
  local start, limit, delta = table.unpack(list.map(inputs, function(input)
    local n = check(input.count == 1 and input:numbers()[1], "each input must be one number")
    return check(Size.is(n) and n or math.tointeger(n), "each input must be a whole number")
  end))
  check(not Size.is(delta) and delta ~= 0, "delta must be fixed, and not 0")
  local count, type = Size.max(0, -((start - limit) // delta)), inputs[1].type
  return compute.cast(progression.make(type == "long" and type or "int", start, count, delta), type)
end

local RANGE = { stash_type = operator.among(1) }
ops.Range = define("start:number! limit:same! delta:same!", RANGE, function(node)
  if not list.all(node.inputs, function(input) return input.array end) then
    return varying_range(node.inputs)
  end
  local numbers = list.map(
    node.inputs,
    function(input) return operator.scalar(input, "each input") end
  )
  local start, limit, delta = table.unpack(numbers)
  local span = limit + 0.0 - start
  if node.inputs[1].type == "float" then span = ("f"):unpack(("f"):pack(span)) end
  local steps = span / delta
  check(steps < 2 ^ 31 and delta ~= 0, "the range is endless or too large")
  if steps >= 0 and not node.inputs[1]:is_float() then
    steps = integer_steps(start, limit, delta)
  end
  local shape = { math.ceil(math.max(steps, 0)) }
  return Value.constant(
    Array.generate(node.inputs[1].type, shape, function(i) return start + i * delta end)
  )
end)

ops.EyeLike = define("x:any", { dtype = operator.INT, k = 0 }, function(node, x)
  check(x.rank == 2, "the input must be a matrix")
  local type, width = node.dtype and proto.type(node.dtype) or x.type, x.shape[2]
  return Value.constant(
    Array.generate(
      type,
      x.shape,
      function(i) return i % width - i // width == node.k and 1 or 0 end
    )
  )
end)

local BRANCHES = { then_branch = operator.GRAPH, else_branch = operator.GRAPH }
ops.If = define("condition:bool!", BRANCHES, function(node, condition)
  local taken = operator.scalar(condition, "the condition") ~= 0 and "then_branch" or "else_branch"
  return table.unpack(node.branch(operator.required(node, taken)))
end)

return ops
