-- ONNX Runtime's operators from bytes to bytes that have no weights. Each is a standard operator
-- between a dequantisation and a quantisation, which are fused with it where they can be.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local pool = require("onnx.ops.pool")
local quantization = require("onnx.quantization")
local reduce = require("onnx.ops.reduce")
local window = require("onnx.window")

local ops = {}

local function real(x, scale, zero)
  return quantization.dequantize(quantization.read(x, scale, zero))
end

---@param type string The result's, if there is no zero point.
local function bytes(x, type, scale, zero)
  return quantization.quantize(quantization.read(x, scale, zero or Value.filled(type, {}, 0)))
end

local function define(name, ...) ops["com.microsoft.QLinear" .. name] = operator.define(...) end

local OPERAND, RESULT = "x:byte x_scale:real x_zero_point:same? ", "scale:real zero_point:same?"

---@param convert fun(node: onnx.Node, x: onnx.Value): onnx.Value
local function unary(name, attributes, convert)
  define(
    name,
    OPERAND .. RESULT,
    attributes,
    function(node, x, scale, zero, ...)
      return bytes(convert(node, real(x, scale, zero)), x.type, ...)
    end
  )
end

unary("Sigmoid", {}, function(_, x) return compute.unary("sigmoid", x) end)
unary(
  "LeakyRelu",
  { alpha = 0.01 },
  function(node, x) return compute.unary("leaky_relu", x, { alpha = node.alpha }) end
)
-- The attribute `opset` takes the place of the model's.
unary("Softmax", { axis = -1, opset = operator.INT }, reduce.Softmax.convert)

local function pooling(name, attributes)
  attributes.channels_last = 0
  unary(name, attributes, function(node, x)
    if node.channels_last == 0 then return pool[name].convert(node, x) end
    check(x.rank >= 3, "it needs at least three axes")
    local order = list.channels_last(x.rank)
    return pool[name].convert(node, x:transpose(list.positions(order))):transpose(order)
  end)
end

pooling("AveragePool", window.attributes({ ceil_mode = 0, count_include_pad = 0 }))
pooling("GlobalAveragePool", {})

local SECOND = "y:byte y_scale:real y_zero_point:byte? "
for name, combine in pairs({ Add = compute.add, Mul = compute.mul }) do
  define(
    name,
    OPERAND .. SECOND .. RESULT,
    {},
    function(_, x, x_scale, x_zero, y, y_scale, y_zero, ...)
      check(y.type == x.type and (y_zero or y).type == x.type, "its inputs have different types")
      return bytes(combine(real(x, x_scale, x_zero), real(y, y_scale, y_zero)), x.type, ...)
    end
  )
end

define(
  "Where",
  "condition:bool x:byte x_scale:real x_zero_point:byte " .. SECOND .. "scale:real zero_point:byte",
  {},
  function(_, condition, x, x_scale, x_zero, y, y_scale, y_zero, ...)
    return bytes(
      compute.select(condition, real(x, x_scale, x_zero), real(y, y_scale, y_zero)),
      x.type,
      ...
    )
  end
)

define(
  "Concat",
  "scale:real zero_point:byte parts:number*",
  { axis = operator.INT },
  function(node, scale, zero)
    local given = list.part(node.inputs, 3)
    check(#given > 0 and #given % 3 == 0, "each part needs a scale and a zero point")
    local parts = list.make(#given // 3, function(i)
      local x, x_scale, x_zero = table.unpack(given, 3 * i - 2, 3 * i)
      check(x.type == zero.type and x_scale:is_float(), "its inputs have different types")
      local same = scale:number()
        and x_scale:number() == scale:number()
        and zero:number()
        and x_zero:number() == zero:number()
      return same and x or bytes(real(x, x_scale, x_zero), x.type, scale, zero)
    end)
    return move.concat(parts, list.axis(operator.required(node, "axis"), parts[1].rank))
  end
)

return ops
