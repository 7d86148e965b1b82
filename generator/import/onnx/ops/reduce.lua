local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")

local define, unary = operator.define, compute.unary
local ops = {}

local function kept(node, result, axes)
  if node.keepdims ~= 0 then return result end
  return result:reshape(list.pick(result.shape, list.other_axes(axes, result.rank)))
end

---@return number # What nothing of that type is below, or with `high`, above.
local function bound(type, high)
  local bits = ({ char = 7, int = 31, long = 63 })[type]
  if bits then return high and (1 << bits) - 1 or -1 << bits end
  local unsigned = ({ bool = 1, uchar = 255 })[type]
  if unsigned then return high and unsigned or 0 end
  return high and math.huge or -math.huge
end

---As `compute.reduce`, but also over no elements, and of bools.
local function reduce(op, x, axes)
  if list.count(list.pick(x.shape, axes)) == 0 and op ~= "mean" then
    local reduced = list.positions(axes)
    local shape = list.map(x.shape, function(size, axis) return reduced[axis] and 1 or size end)
    local neutral = ({ sum = 0, product = 1 })[op] or bound(x.type, op == "reduce_min")
    return Value.filled(x.type, shape, neutral)
  end
  if x.type ~= "bool" then return compute.reduce(op, x, axes) end
  return compute.cast(compute.reduce(op, compute.cast(x, "uchar"), axes), "bool")
end

---With no axes to reduce, the steps around the sum still apply.
---@param convert string|fun(x: onnx.Value, axes: integer[]): onnx.Value
local function reduction(types, convert)
  local attributes = { axes = operator.INTS, keepdims = 1, noop_with_empty_axes = 0 }
  return define(("x:%s axes:index!?"):format(types), attributes, function(node, x, input)
    local axes = list.axes(operator.list(node, "axes", input) or {}, x.rank)
    if #axes == 0 and node.noop_with_empty_axes == 0 then axes = list.range(1, x.rank) end
    local result = type(convert) == "string" and reduce(convert, x, axes) or convert(x, axes)
    return kept(node, result, axes)
  end)
end

local function sum_of_squares(x, axes) return reduce("sum", compute.mul(x, x), axes) end

ops.ReduceMax = reduction("ordered", "reduce_max")
ops.ReduceMean = reduction("wide", "mean")
ops.ReduceMin = reduction("ordered", "reduce_min")
ops.ReduceProd = reduction("wide", "product")
ops.ReduceSum = reduction("wide", "sum")
ops.ReduceSumSquare = reduction("wide", sum_of_squares)
ops.ReduceL1 = reduction(
  "wide",
  function(x, axes) return reduce("sum", unary("abs", x), axes) end
)
ops.ReduceL2 = reduction(
  "real",
  function(x, axes) return unary("sqrt", sum_of_squares(x, axes)) end
)
ops.ReduceLogSum = reduction(
  "real",
  function(x, axes) return unary("log", reduce("sum", x, axes)) end
)

ops.ReduceLogSumExp = reduction("real", function(x, axes)
  local top = reduce("reduce_max", x, axes)
  top = compute.select(unary("is_inf", top, nil, "bool"), 0, top)
  return compute.add(
    unary("log", reduce("sum", unary("exp", compute.sub(x, top)), axes)),
    top
  )
end)

local function extreme_index(op, x, axis, last)
  check(x.shape[axis] > 0, "an empty axis has no extreme")
  local with = { axis = x:place(axis), keep_dims = true, last_index = last or nil }
  return x:through(op, with, list.with(x.shape, axis, 1), "long"):typed()
end

for name, op in pairs({ ArgMax = "argmax", ArgMin = "argmin" }) do
  ops[name] = define("x:wide", { axis = 0, keepdims = 1, select_last_index = 0 }, function(node, x)
    local axis = list.axis(node.axis, x.rank)
    return kept(node, extreme_index(op, x, axis, node.select_last_index ~= 0), { axis })
  end)
end

ops.CumSum = define("x:wide axis:index!", { exclusive = 0, reverse = 0 }, function(node, x, axis)
  local place = x:place(list.axis(operator.scalar(axis, "axis"), x.rank))
  return x:through(
    "cumsum",
    { axis = place, exclusive = node.exclusive ~= 0, reverse = node.reverse ~= 0 }
  )
end)

---Before opset 13, these worked on `axis` and all after it as one.
local function along_axis(convert)
  return define("x:real", { axis = operator.INT }, function(node, x)
    local axis = list.axis(node.axis or (node.opset < 13 and 1 or -1), x.rank)
    if node.opset >= 13 then return convert(x, axis) end
    local rows = x:reshape(
      list.join(list.part(x.shape, 1, axis - 1), { list.count(list.part(x.shape, axis)) })
    )
    return convert(rows, axis):reshape(x.shape)
  end)
end

ops.Softmax = along_axis(function(x, axis) return compute.softmax("softmax", x, axis) end)
ops.LogSoftmax = along_axis(function(x, axis) return compute.softmax("log_softmax", x, axis) end)
ops.Hardmax = along_axis(function(x, axis)
  local positions = move.counting("long", x.shape[axis], axis, x.rank)
  return compute.cast(compute.equal(extreme_index("argmax", x, axis), positions), x.type)
end)

return ops
