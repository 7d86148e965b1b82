local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local operator = require("onnx.operator")
local product = require("onnx.product")
local proto = require("onnx.proto")

local define = operator.define
local ops = {}

---An operator whose attributes are the op's scalars, by the same names.
local function unary(op, types, attributes, type)
  return define("x:" .. types, attributes or {}, function(node, x)
    local scalars = {}
    for name in pairs(attributes or {}) do
      scalars[name] = node[name]
    end
    return compute.unary(op, x, scalars, type)
  end)
end

for _, name in
  ipairs(list.words([[Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor Log
  Mish Reciprocal Round Sigmoid Sin Sinh Softplus Softsign Sqrt Tan Tanh]]))
do
  ops[name] = unary(name:lower(), "real")
end
for _, name in ipairs(list.words("Abs Neg Relu Sign")) do
  ops[name] = unary(name:lower(), "signed")
end
ops.BitwiseNot = unary("bitwise_not", "integer")
ops.Elu = unary("elu", "real", { alpha = 1.0 })
ops.HardSigmoid = unary("hard_sigmoid", "real", { alpha = 0.2, beta = 0.5 })
ops.HardSwish = unary("hard_swish", "real")
ops.IsNaN = unary("is_nan", "real", nil, "bool")
ops.LeakyRelu = unary("leaky_relu", "real", { alpha = 0.01 })
ops.Not = unary("logical_not", "bool")
ops.Selu = unary("selu", "real", { alpha = 1.67326319, gamma = 1.05070102 })

ops.ThresholdedRelu = define("x:real", { alpha = 1.0 }, function(node, x)
  local alpha = node.alpha == node.alpha and node.alpha or math.huge -- Nothing is above a NaN.
  return compute.unary("thresholded_relu", x, { alpha = alpha })
end)

ops.Celu = define("x:real", { alpha = 1.0 }, function(node, x)
  check(node.alpha ~= 0, "alpha must not be 0")
  return compute.unary("celu", x, { alpha = node.alpha })
end)

ops.Gelu = define("x:real", { approximate = "none" }, function(node, x)
  local approximate = operator.choice(node, "approximate", { none = false, tanh = true })
  return compute.unary("gelu", x, { approximate = approximate or nil })
end)

ops.IsInf = define("x:real", { detect_negative = 1, detect_positive = 1 }, function(node, x)
  local signs = { negative = node.detect_negative ~= 0, positive = node.detect_positive ~= 0 }
  return compute.unary("is_inf", x, signs, "bool")
end)

ops.Shrink = define("x:real", { bias = 0.0, lambd = 0.5 }, function(node, x)
  check(node.lambd >= 0, "lambd must be 0 or more")
  return compute.unary("shrink", x, { bias = node.bias, threshold = node.lambd })
end)

local BOUNDS = { min = operator.FLOAT, max = operator.FLOAT }
ops.Clip = define("x:number min:same? max:same?", BOUNDS, function(node, x, low, high)
  -- As attributes, the bounds default to the ends of float, which infinities are then clipped to.
  local largest = node.opset < 11 and x.type == "float" and 0x1.fffffep127 or nil
  local least, most = node.min or largest and -largest, node.max or largest
  low = low or least and Value.filled(x.type, {}, least)
  high = high or most and Value.filled(x.type, {}, most)
  low, high = low and low:reshape({}), high and high:reshape({})
  if x.tensor and x:is_float() and (not low or low.array) and (not high or high.array) then
    return compute.unary("clip", x, { min = low and low:number(), max = high and high:number() })
  end
  -- By comparison, since a bound that is NaN limits nothing, where `min` and `max` would give NaN.
  x = low and compute.select(compute.binary("less", x, low), low, x) or x
  return high and compute.select(compute.binary("greater", x, high), high, x) or x
end)

ops.PRelu = define("x:real slope:same", {}, function(node, x, slope)
  -- Before opset 7, a vector held one slope for each channel.
  if node.opset < 7 and slope.rank == 1 and x.rank > 1 then slope = slope:along(2, x.rank) end
  return compute.elementwise("prelu", { "src", "slope" }, { x, slope }, x.type)
end)

---Before opset 7, `axis` said where the second operand's axes lined up with the first's.
local function binary(inputs, convert)
  return define(inputs, { broadcast = 0, axis = operator.INT }, function(node, a, b)
    if node.broadcast ~= 0 and node.axis and b.count ~= 1 then
      local trailing = a.rank - list.axis(node.axis, a.rank) + 1 - b.rank
      check(trailing >= 0, "the second input does not fit at axis %d", node.axis)
      b = b:reshape(list.join(b.shape, list.make(trailing, 1)))
    end
    if type(convert) == "string" then return compute.binary(convert, a, b) end
    return convert(node, a, b)
  end)
end

for types, names in pairs({
  number = { Sub = "sub", Mul = "mul", Div = "div", Less = "less", Greater = "greater" },
  any = { Equal = "equal", LessOrEqual = "less_equal", GreaterOrEqual = "greater_equal" },
  bool = { And = "logical_and", Or = "logical_or", Xor = "logical_xor" },
  integer = { BitwiseAnd = "bitwise_and", BitwiseOr = "bitwise_or", BitwiseXor = "bitwise_xor" },
}) do
  for name, op in pairs(names) do
    ops[name] = binary(("a:%s b:same"):format(types), op)
  end
end

ops.Add = binary("a:number b:same", function(node, a, b)
  if node.alone[1] and b.array then return product.add_bias(a, b) end
  if node.alone[2] and a.array then return product.add_bias(b, a) end
  return compute.add(a, b)
end)

ops.Pow = binary("x:wide y:number", function(_, x, y)
  if not x:is_float() and y:is_float() then
    local whole = y.array
      and list.all(y:numbers(), function(n) return n % 1 == 0 and n >= 0 and n < 64 end)
    check(whole, "an integer to a real power is not supported")
  end
  if y:number() == 2 and y.rank <= x.rank then return compute.mul(x, x) end
  -- The exponent must not be narrowed.
  local type = y.type ~= x.type and ({ half = "float", int = "long" })[x.type] or x.type
  return compute.cast(compute.binary("pow", compute.cast(x, type), compute.cast(y, type)), x.type)
end)

ops.Mod = define(
  "a:number b:same",
  { fmod = 0 },
  function(node, a, b) return compute.binary("mod", a, b, { fmod = node.fmod ~= 0 }) end
)

ops.BitShift = define("x:integer y:same", { direction = operator.STRING }, function(node, x, y)
  local op = operator.choice(node, "direction", { LEFT = "shift_left", RIGHT = "shift_right" })
  return compute.binary(op, x, y)
end)

local function chained(op, values)
  local result = values[1]
  for i = 2, #values do
    result = compute.binary(op, result, values[i])
  end
  return result
end

for name, op in pairs({ Max = "max", Min = "min", Sum = "add" }) do
  ops[name] = define(
    "first:number rest:same*",
    {},
    function(node) return chained(op, node.inputs) end
  )
end

ops.Mean = define(
  "first:real rest:same*",
  {},
  function(node) return compute.div(chained("add", node.inputs), #node.inputs) end
)

ops.Where = define("condition:bool x:any y:any", {}, function(_, condition, x, y)
  check(x.type == y.type, "its inputs are %s and %s", x.type, y.type)
  return compute.select(condition, x, y)
end)

-- `saturate` and `round_mode` concern only 8-bit floats.
ops.Cast = define(
  "x:any",
  { to = operator.INT, saturate = 1, round_mode = "up" },
  function(node, x) return compute.cast(x, proto.type(operator.required(node, "to"))) end
)

ops.CastLike = define(
  "x:any like:any",
  { saturate = 1, round_mode = "up" },
  function(_, x, like) return compute.cast(x, like.type) end
)

ops.Identity = define("x:any", {}, function(_, x) return x end)

local DROPOUT = { is_test = 0, ratio = 0.5, seed = 0 }
ops.Dropout = define(
  "x:real ratio:real? training:bool!?",
  DROPOUT,
  function(node, x, ratio, training)
    local trains = node.opset < 7 and node.is_test == 0 or training and training:number() ~= 0
    local dropped = not ratio and node.ratio or ratio and ratio:number()
    check(not trains or dropped == 0, "training mode is not supported")
    return x, Value.filled(node.opset < 10 and x.type or "bool", x.shape, 1)
  end
)

return ops
