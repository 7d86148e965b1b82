local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local normalize = require("onnx.normalize")
local operator = require("onnx.operator")

local define, unary = operator.define, compute.unary
local add, sub, mul, div = compute.add, compute.sub, compute.mul, compute.div
local ops = {}

local function check_channels(x, ...)
  check(x.rank >= 2, "the input needs a channel axis")
  for _, vector in ipairs({ ... }) do
    check(
      list.equal(vector.shape, { x.shape[2] }),
      "each parameter needs one number for each channel"
    )
  end
end

local function per_channel(x, scale, shift)
  return add(mul(x, scale:along(2, x.rank)), shift:along(2, x.rank))
end

local function moments(x, axes)
  local mean = compute.reduce("mean", x, axes)
  local centred = sub(x, mean)
  return mean, compute.reduce("mean", mul(centred, centred), axes)
end

local BATCH =
  { epsilon = 1e-5, momentum = 0.9, is_test = 0, spatial = operator.among(1), training_mode = 0 }
local BATCH_INPUTS = "x:real scale:real bias:real mean:real variance:real"
ops.BatchNormalization = define(BATCH_INPUTS, BATCH, function(node, x, ...)
  check_channels(x, ...)
  local function widened(vector) return compute.cast(vector, "float") end
  local scale, bias, mean, variance = table.unpack(list.map({ ... }, widened))
  -- Some networks standardise their weights by training mode. Its running statistics are refused.
  local old_training = node.opset < 14 and node.more_outputs or node.opset < 7 and node.is_test == 0
  if node.training_mode ~= 0 or old_training then
    mean, variance = moments(widened(x), list.other_axes({ 2 }, x.rank))
    mean, variance = mean:reshape(scale.shape), variance:reshape(scale.shape)
  end
  local factor = div(scale, unary("sqrt", add(variance, node.epsilon)))
  local shift = sub(bias, mul(mean, factor))
  if not shift.array then return per_channel(sub(x, mean:along(2, x.rank)), factor, bias) end
  if node.alone[1] and x.affine and x.affine.axis == 2 then return x.affine.apply(factor, shift) end
  return per_channel(x, factor, shift)
end)

---A vector with a number for each group, as one with a number for each channel of `x`.
local function each_channel(vector, x)
  local shape = { vector.count, x.shape[2] // vector.count }
  return move.expand(vector:along(1, 2), shape):reshape({ x.shape[2] })
end

---PyTorch writes a group norm as an instance norm of pictures, reshaped to a row for each group.
---@return onnx.Value? pictures
local function before_grouping(x)
  if not x.origin or x.origin.op_type ~= "Reshape" or x.count == 0 then return nil end
  local source = x.origin.inputs[1]
  if not normalize.suits_group(source) or source.shape[1] ~= x.shape[1] then return nil end
  return source.shape[2] % x.shape[2] == 0 and source or nil
end

ops.InstanceNormalization = define(
  "x:real scale:same bias:same",
  { epsilon = 1e-5 },
  function(node, x, scale, bias)
    check_channels(x, scale, bias)
    local source = before_grouping(x)
    if source then
      scale, bias = each_channel(scale, source), each_channel(bias, source)
      return normalize.group(source, x.shape[2], node.epsilon, scale, bias):reshape(x.shape)
    end
    local order = list.channels_last(x.rank)
    local with =
      { src = x:laid(order), scale = scale:laid(), bias = bias:laid(), epsilon = node.epsilon }
    return Value.step("instance_norm", with, x.type, x.shape, order)
  end
)

local GROUP = { epsilon = 1e-5, num_groups = operator.INT, stash_type = 1 }
ops.GroupNormalization = define("x:real scale:same bias:same", GROUP, function(node, x, scale, bias)
  local groups = operator.required(node, "num_groups")
  check(
    x.rank >= 2 and groups > 0 and x.shape[2] % groups == 0,
    "the groups must divide the channels"
  )
  if node.opset < 21 then
    local fits = scale.count == groups and bias.count == groups
    check(fits, "each parameter needs one number for each group")
    scale, bias = each_channel(scale, x), each_channel(bias, x)
  end
  check_channels(x, scale, bias)
  if normalize.suits_group(x) then return normalize.group(x, groups, node.epsilon, scale, bias) end
  local rows = x:reshape({ x.shape[1], groups, list.count(list.part(x.shape, 2)) // groups })
  return per_channel(normalize.layer(rows, 3, node.epsilon):reshape(x.shape), scale, bias)
end)

local LAYER = { axis = -1, epsilon = 1e-5, stash_type = operator.among(1) }
ops.LayerNormalization = define(
  "x:real scale:same bias:same?",
  LAYER,
  function(node, x, scale, bias)
    local axis = list.axis(node.axis, x.rank)
    local y = normalize.layer(x, axis, node.epsilon, scale, bias)
    if not node.more_outputs then return y end
    local mean, variance = moments(compute.cast(x, "float"), list.range(axis, x.rank))
    return y, mean, unary("rsqrt", add(variance, node.epsilon))
  end
)

local STANDARDIZE = { axes = operator.INTS, epsilon = 1e-9 }
ops.MeanVarianceNormalization = define("x:real", STANDARDIZE, function(node, x)
  local axes = list.axes(node.axes or { 0, 2, 3 }, x.rank)
  local mean, variance = moments(x, #axes > 0 and axes or list.range(1, x.rank))
  return div(sub(x, mean), add(unary("sqrt", variance), node.epsilon))
end)

ops.LpNormalization = define("x:real", { axis = -1, p = 2 }, function(node, x)
  local squared = operator.choice(node, "p", { false, true })
  local norm = compute.reduce(
    "sum",
    squared and mul(x, x) or unary("abs", x),
    { list.axis(node.axis, x.rank) }
  )
  norm = squared and unary("sqrt", norm) or norm
  return div(x, compute.select(compute.equal(norm, 0), 1, norm))
end)

ops.LRN = define(
  "x:real",
  { alpha = 1e-4, beta = 0.75, bias = 1.0, size = operator.INT },
  function(node, x)
    local size = operator.required(node, "size")
    check(
      x.rank >= 2 and x.count > 0 and size > 0 and size < 1 << 24,
      "it needs channels and a positive size"
    )
    -- The window slides over the channels, which pooling takes as a spatial axis.
    local order = x:order_ending(2)
    local rows = mul(x, x):laid(order, { x.count // x.shape[2], x.shape[2], 1 })
    local with = {
      src = rows,
      kernel = { size },
      pads = { (size - 1) // 2, size // 2 },
      count_include_pad = true,
    }
    local mean =
      Value.stored(Value.step("average_pool", with, x.type, rows.shape).tensor, x.shape, order)
    return div(x, compute.binary("pow", add(mul(mean, node.alpha), node.bias), node.beta))
  end
)

return ops
