local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")

local ops = {}

local function negative_log_likelihood(node, x, target, weight)
  local fits = x.rank >= 2
    and list.equal(target.shape, list.join({ x.shape[1] }, list.part(x.shape, 3)))
  check(fits and (not weight or list.equal(weight.shape, { x.shape[2] })), "the shapes do not fit")
  local ignored = node.ignore_index
    and compute.equal(compute.cast(target, "long"), node.ignore_index)
  local function counted(value) return ignored and compute.select(ignored, 0, value) or value end
  local class = counted(target)
  local picked =
    move.gather_elements(x, 2, class:reshape(list.with(x.shape, 2, 1))):reshape(target.shape)
  local weights = weight and move.gather(weight, 1, class) or Value.filled("float", target.shape, 1)
  local loss = compute.unary("neg", picked)
  loss = counted(weight and compute.mul(loss, weights) or loss)

  local function total(value)
    return compute.reduce("sum", value, list.range(1, value.rank)):reshape({})
  end
  local reduction =
    operator.choice(node, "reduction", { none = "none", sum = "sum", mean = "mean" })
  if reduction == "none" then return loss end
  return reduction == "sum" and total(loss) or compute.div(total(loss), total(counted(weights)))
end

local INPUTS = "x:real target:index weight:same?"
local ATTRIBUTES = { ignore_index = operator.INT, reduction = "mean" }

ops.NegativeLogLikelihoodLoss = operator.define(INPUTS, ATTRIBUTES, negative_log_likelihood)

ops.SoftmaxCrossEntropyLoss = operator.define(INPUTS, ATTRIBUTES, function(node, x, target, weight)
  local log_probability = compute.softmax("log_softmax", x, list.axis(1, x.rank))
  return negative_log_likelihood(node, log_probability, target, weight), log_probability
end)

return ops
