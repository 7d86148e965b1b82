-- Products that ONNX Runtime's optimiser has fused with what is around them.
local Value = require("onnx.value")
local attention = require("onnx.attention")
local check = require("common.check")
local compute = require("onnx.compute")
local convolution = require("onnx.ops.convolution")
local elementwise = require("onnx.ops.elementwise")
local list = require("onnx.list")
local matmul = require("onnx.ops.matmul")
local operator = require("onnx.operator")
local product = require("onnx.product")

local define, FLOAT = operator.define, operator.FLOAT
local ops = {}

-- The attributes that each one's parameters stand for, in order.
local ACTIVATIONS = {
  Clip = "min max",
  Elu = "alpha",
  HardSigmoid = "alpha beta",
  HardSwish = "",
  LeakyRelu = "alpha",
  Relu = "",
  Selu = "alpha gamma",
  Sigmoid = "",
  Softplus = "",
  Softsign = "",
  Tanh = "",
  ThresholdedRelu = "alpha",
}

---@param parameter fun(name: string, position: integer): number?
local function activated(node, x, parameter)
  if not node.activation then return x end
  local names = list.words(operator.choice(node, "activation", ACTIVATIONS))
  local entry = elementwise[node.activation]
  local inner = operator.attributes(entry, {})
  inner.opset = node.opset
  for i, name in ipairs(names) do
    inner[name] = parameter(name, i) or inner[name]
  end
  return entry.convert(inner, x)
end

---@param entry onnx.Operator
---@return table<string, any> # Its attributes, an activation, and the given ones.
local function extended(entry, attributes)
  for name, default in pairs(entry.attributes) do
    attributes[name] = default
  end
  attributes.activation = operator.STRING
  return attributes
end

ops["com.microsoft.FusedConv"] = define(
  "x:real weights:same bias:same? summand:same?",
  extended(convolution.Conv, { activation_params = operator.FLOATS }),
  function(node, x, weights, bias, summand)
    local y = convolution.Conv.convert(node, x, weights, bias)
    local parameters = node.activation_params or {}
    y = summand and compute.add(y, summand) or y
    return activated(node, y, function(_, i) return parameters[i] end)
  end
)

local PARAMETERS = { activation_alpha = FLOAT, activation_beta = FLOAT, activation_gamma = FLOAT }
ops["com.microsoft.FusedGemm"] = define(
  "a:real b:same c:same?",
  extended(matmul.Gemm, PARAMETERS),
  function(node, ...)
    local y = matmul.Gemm.convert(node, ...)
    return activated(node, y, function(name) return node["activation_" .. name] end)
  end
)

---@param by_batch integer Not 0: the first axis is the rows.
local function oriented(x, transposed, by_batch)
  if by_batch ~= 0 then
    check(x.rank >= 3, "transBatch needs three axes or more")
    x = x:transpose(list.join(list.range(2, x.rank - 1), { 1, x.rank }))
  end
  return product.oriented(x, transposed)
end

-- Each value names the standard node that would have made it, so that attention is still found.
ops["com.microsoft.FusedMatMul"] = define(
  "a:real b:same",
  { alpha = 1.0, transA = 0, transB = 0, transBatchA = 0, transBatchB = 0 },
  function(node, a, b)
    a, b = oriented(a, node.transA, node.transBatchA), oriented(b, node.transB, node.transBatchB)
    local alpha = Value.filled("float", {}, node.alpha)
    if b.array and node.alpha ~= 1 then return product.matmul(a, product.scaled(b, alpha)) end
    local y = product.matmul(a, b)
    y.origin = { op_type = "MatMul", inputs = { a, b } } --[[@as table]]
    y = attention.fused(y) or y
    if node.alpha == 1 then return y end
    local scaled = compute.mul(y, node.alpha)
    y.readers, scaled.origin = 1, { op_type = "Mul", inputs = { y, alpha } } --[[@as table]]
    return scaled
  end
)

return ops
