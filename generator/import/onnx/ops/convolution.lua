local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local list = require("onnx.list")
local operator = require("onnx.operator")
local product = require("onnx.product")
local window = require("onnx.window")

local ops = {}

local ALIGNED = 8 -- Halves in the 16 bytes that fast kernels load.

-- The ops' names for each spatial axis and its ends, from the last.
local AXES = { { "x", "left", "right" }, { "y", "top", "bottom" }, { "z", "front", "back" } }

---@param geometry onnx.Window
---@param extra? integer[] Output padding.
---@return table<string, integer> # Those that are not the defaults.
local function scalars(geometry, groups, extra)
  local with = { groups = groups ~= 1 and groups or nil }
  local function set(name, number, default) with[name] = number ~= default and number or nil end
  for i in ipairs(geometry.sizes) do
    local axis, before, after = table.unpack(AXES[#geometry.sizes + 1 - i])
    set("stride_" .. axis, geometry.strides[i], 1)
    set("dilation_" .. axis, geometry.dilations[i], 1)
    set("pad_" .. before, geometry.before[i], 0)
    set("pad_" .. after, geometry.after[i], 0)
    set("output_pad_" .. axis, extra and extra[i], 0)
  end
  return with
end

---@return integer[] # Channels last, and with a height of 1 if there is none.
local function stored(shape)
  local result = list.pick(shape, list.channels_last(#shape))
  if #result == 3 then table.insert(result, 2, 1) end
  return result
end

---@class onnx.Convolution
---@field op string
---@field x onnx.Value
---@field shape integer[] The result's.
---@field scalars table<string, integer>
---@field scale fun(weights: onnx.Value, factors: onnx.Value): onnx.Value

---@param plan onnx.Convolution
---@return onnx.Tensor
local function over_pixels(plan, weights, bias)
  local x, order = plan.x, list.channels_last(plan.x.rank)
  ---@type table<string, any>
  local with = { src = x:laid(order, stored(x.shape)), bias = bias and bias:laid() }
  with.weights = weights:laid(order, stored(weights.shape))
  for name, number in pairs(plan.scalars) do
    with[name] = number
  end
  return Tensor.computed(plan.op, with, x.type, stored(plan.shape))
end

---Where a picture in planes is cut into patches, as for a vision transformer, each row of a patch
---is an aligned run. Those can serve as the channels, and the planes as a third axis.
---@param plan onnx.Convolution
---@return onnx.Tensor? # Nil for any other convolution.
local function over_patches(plan, weights, bias)
  local x, run, given = plan.x, weights.shape[4], plan.scalars
  local in_planes = plan.op == "conv2d" and list.equal(x.order, { 1, 2, 3, 4 })
  local plain = list.equal(list.sorted_keys(given), { "stride_x", "stride_y" })
  if not (in_planes and plain and given.stride_x == run) then return nil end
  if run % ALIGNED ~= 0 or not Size.quotient(x.shape[4], run) then return nil end
  local function in_runs(value)
    return value:laid(nil, list.join(list.with(value.shape, 4, value.shape[4] // run), { run }))
  end
  local with = { src = in_runs(x), weights = in_runs(weights), stride_y = given.stride_y }
  with.bias = bias and bias:laid()
  local shape = stored(plan.shape)
  table.insert(shape, 2, 1)
  return Tensor.computed("conv3d", with, x.type, shape)
end

---@param plan onnx.Convolution
local function convolve(plan, weights, bias)
  local tensor = over_patches(plan, weights, bias) or over_pixels(plan, weights, bias)
  local result = Value.stored(tensor, plan.shape, list.channels_last(plan.x.rank))
  local function apply(scale, shift)
    return convolve(
      plan,
      scale and plan.scale(weights, scale) or weights,
      product.shifted(bias, scale, shift)
    )
  end
  result.affine = weights.array and { axis = 2, apply = apply }
  return result
end

---@param channels integer Of the input, by the weights.
---@param outputs integer
---@return onnx.Window
local function geometry_of(node, channels, outputs)
  local x, weights, bias = table.unpack(node.inputs, 1, 3)
  local kernel = list.part(weights.shape, 3)
  local geometry = window.read(node, x, kernel)
  check(list.equal(node.kernel_shape or kernel, kernel), "kernel_shape is not that of the weights")
  local fits = channels == x.shape[2] and weights.count > 0 and weights.shape[1] % node.group == 0
  check(
    fits,
    "the weights %s do not fit the input %s",
    list.text(weights.shape),
    list.text(x.shape)
  )
  check(
    not bias or list.equal(bias.shape, { outputs }),
    "the bias needs one number for each output"
  )
  return geometry
end

local function define(attributes, convert)
  attributes.group = 1
  return operator.define(
    "x:real weights:same bias:same?",
    window.attributes(attributes),
    function(node, x, weights, bias)
      check(
        weights.rank >= 3 and node.group > 0 and node.group < 1 << 31,
        "the weights or group do not fit"
      )
      local plan = convert(node, x, weights.shape)
      plan.x = x
      return convolve(plan, weights, bias)
    end
  )
end

ops.Conv = define({}, function(node, x, sizes)
  local geometry = geometry_of(node, sizes[2] * node.group, sizes[1])
  local shape = list.join({ x.shape[1], sizes[1] }, window.slide(node, geometry))
  return {
    op = x.rank == 5 and "conv3d" or "conv2d",
    shape = shape,
    scalars = scalars(geometry, node.group),
    scale = function(weights, factors) return product.scaled(weights, factors:along(1, x.rank)) end,
  }
end)

local TRANSPOSE = { output_padding = operator.INTS, output_shape = operator.INTS }
ops.ConvTranspose = define(TRANSPOSE, function(node, x, sizes)
  local groups, count = node.group, x.rank - 2
  local geometry = geometry_of(node, sizes[1], sizes[2] * groups)
  local extra = list.part(window.numbers(node.output_padding, "output_padding", count, 0), 1)
  local given = node.output_shape
    and list.part(node.output_shape, #node.output_shape == x.rank and 3 or 1)
  given = given and window.numbers(given, "output_shape", count, 1)
  local spatial = list.map(geometry.sizes, function(size, i)
    local whole = (size - 1) * geometry.strides[i] + geometry.spans[i] + extra[i]
    local wanted = given and given[i] or node.auto_pad:find("SAME") and size * geometry.strides[i]
    if not wanted then return whole - geometry.before[i] - geometry.after[i] end
    -- ONNX's versions and its runtimes disagree on where such rows would go.
    check(
      wanted <= whole or given and node.auto_pad == "NOTSET",
      "auto_pad that grows the output is not supported"
    )
    window.share(geometry, i, Size.max(whole - wanted, 0), node.auto_pad == "SAME_UPPER")
    extra[i] = extra[i] + Size.max(wanted - whole, 0)
    return wanted
  end)
  return {
    op = x.rank == 5 and "conv3d_transpose" or "conv2d_transpose",
    shape = list.join({ x.shape[1], sizes[2] * groups }, spatial),
    scalars = scalars(geometry, groups, extra),
    scale = function(weights, factors)
      local grouped =
        weights:reshape({ groups, sizes[1] // groups, sizes[2], list.count(geometry.kernel) })
      return product.scaled(grouped, factors:reshape({ groups, 1, sizes[2], 1 })):reshape(sizes)
    end,
  }
end)

return ops
