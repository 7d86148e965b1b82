local Value = require("onnx.value")
local check = require("onnx.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local operator = require("onnx.operator")
local product = require("onnx.product")
local proto = require("onnx.proto")

local define = operator.define
local ops = {}

local QUANTIZED = list.set("char uchar short ushort")

---@param parameter onnx.Value One number, or one for each item of the node's axis.
local function aligned(node, x, parameter)
  if parameter.count == 1 then return parameter:reshape({}) end
  local axis = list.axis(node.axis, x.rank)
  check(
    list.equal(parameter.shape, { x.shape[axis] }),
    "a scale or zero point does not fit the axis"
  )
  return parameter:along(axis, x.rank)
end

local function quantized(x, scale, zero)
  check(QUANTIZED[zero.type], "quantizing to %s is not supported", zero.type)
  local operands = { x, compute.cast(scale, "float"), zero }
  local result =
    compute.elementwise("quantize", { "src", "scale", "zero_point" }, operands, zero.type)
  if result.tensor then result.tensor.step.typed = true end
  return result
end

-- `saturate` concerns only 8-bit floats.
local QUANTIZE = { axis = 1, block_size = operator.among(0), output_dtype = 0, saturate = 1 }
ops.QuantizeLinear = define(
  "x:real scale:real zero_point:integer?",
  QUANTIZE,
  function(node, x, scale, zero)
    local type = node.output_dtype ~= 0 and proto.type(node.output_dtype)
      or zero and zero.type
      or "uchar"
    check(not zero or zero.type == type, "output_dtype is not the zero point's type")
    return quantized(
      x,
      aligned(node, x, scale),
      aligned(node, x, zero or Value.filled(type, {}, 0))
    )
  end
)

local DEQUANTIZE = { axis = 1, block_size = operator.among(0) }
ops.DequantizeLinear = define(
  "x:quantized scale:real zero_point:same?",
  DEQUANTIZE,
  function(node, x, scale, zero)
    zero = aligned(node, x, zero or Value.filled(x.type, {}, 0))
    local operands = { x, compute.cast(aligned(node, x, scale), "float"), zero }
    return compute.elementwise("dequantize", { "src", "scale", "zero_point" }, operands, scale.type)
  end
)

ops.DynamicQuantizeLinear = define("x:real", {}, function(_, x)
  local function extreme(op) return compute.reduce(op, x, list.range(1, x.rank)):reshape({}) end
  local low, high = compute.min(extreme("reduce_min"), 0), compute.max(extreme("reduce_max"), 0)
  local scale = compute.div(compute.sub(high, low), 255)
  scale = compute.select(compute.equal(scale, 0), 1, scale)
  local zero = quantized(compute.unary("neg", low), scale, Value.filled("uchar", {}, 0))
  return quantized(x, scale, zero), scale, zero
end)

local function integer_product(a, b, a_zero, b_zero)
  local function zero_point(value) return value and operator.scalar(value, "a zero point") end
  return product.general(a, b, function(left, right, shape)
    local with = { a = left:laid(), b = right:laid() }
    with.a_zero_point, with.b_zero_point = zero_point(a_zero), zero_point(b_zero)
    return Value.step("matmul_int8", with, "int", shape)
  end)
end

ops.MatMulInteger = define(
  "a:byte b:byte a_zero_point:byte!? b_zero_point:byte!?",
  {},
  function(_, ...) return integer_product(...) end
)

local PRODUCT = [[a:byte a_scale:real! a_zero_point:byte! b:byte b_scale:real! b_zero_point:byte!
  scale:real! zero_point:byte]]
ops.QLinearMatMul = define(
  PRODUCT,
  {},
  function(_, a, a_scale, a_zero, b, b_scale, b_zero, scale, zero)
    local function number(value) return operator.scalar(value, "a scale") end
    local sums = compute.cast(integer_product(a, b, a_zero, b_zero), "float")
    local step = Value.filled("float", {}, number(scale) / (number(a_scale) * number(b_scale)))
    return quantized(sums, step, zero:reshape({}))
  end
)

return ops
