-- Activations that are a few elementwise steps, which fuse into one.
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local operator = require("onnx.operator")
local product = require("onnx.product")

local define, unary = operator.define, compute.unary
local add, mul, div = compute.add, compute.mul, compute.div
local ops = {}

local function swish(node, x)
  if node.alpha == 1 then return unary("silu", x) end
  return mul(unary("sigmoid", mul(x, node.alpha)), x)
end

local function gelu(x, by_tanh) return unary("gelu", x, { approximate = by_tanh or nil }) end

local function gated(attributes, gate)
  return define("a:real b:same", attributes, function(node, a, b)
    check(list.equal(a.shape, b.shape), "its inputs differ in shape")
    return mul(gate(node, a), b)
  end)
end

ops.Swish = define("x:real", { alpha = 1.0 }, swish)
ops.SwiGLU = gated({ alpha = 1.0 }, swish)
ops.GeGLU = gated(
  { approximate = operator.among("none", list.set("none tanh")) },
  function(node, x) return gelu(x, node.approximate == "tanh") end
)

-- Neither form takes a difference of numbers near 1, which would lose a small result's digits.
ops.Expm1 = define(
  "x:real",
  {},
  function(_, x) return mul(unary("tanh", mul(x, 0.5)), add(unary("exp", x), 1)) end
)
ops.Log1p = define("x:real", {}, function(_, x)
  local near = mul(unary("atanh", div(x, add(x, 2))), 2)
  return compute.select(compute.binary("less", unary("abs", x), 0.5), near, unary("log", add(x, 1)))
end)

local function biased_gelu(inputs, by_tanh)
  return define(inputs, {}, function(node, x, bias)
    return gelu(bias and product.biased(x, bias, node.alone[1]) or x, by_tanh)
  end)
end

ops["com.microsoft.BiasGelu"] = biased_gelu("x:real bias:same")
ops["com.microsoft.FastGelu"] = biased_gelu("x:real bias:same?", true)
ops["com.microsoft.Gelu"] = biased_gelu("x:real")
ops["com.microsoft.QuickGelu"] = define("x:real", { alpha = 1.702 }, swish)

return ops
