-- Pictures take std/resize where it means the same. Anything else is resized an axis at a time, by
-- gathering with tables made here.
local Value = require("onnx.value")
local check = require("onnx.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local require_constant = require("onnx.require_constant")

local among = operator.among
local ops = {}

local MAX_SIZE = 1 << 20

---@alias onnx.Stretch {from: integer, to: integer, scale: number}

-- Which pixel is nearest depends on rounding, so positions are floats, as in ONNX Runtime.
local function float(number) return (("f"):unpack(("f"):pack(number))) end

local function half_pixel(at, axis) return float(float((at + 0.5) / axis.scale) - 0.5) end

---@type table<string, {code: integer?, source: fun(at: integer, axis: onnx.Stretch): number}>
local COORDINATES = {
  half_pixel = { code = 0, source = half_pixel },
  align_corners = {
    code = 1,
    source = function(at, axis)
      return axis.to > 1 and float(at * (axis.from - 1) / (axis.to - 1)) or 0
    end,
  },
  asymmetric = { code = 2, source = function(at, axis) return float(at / axis.scale) end },
  pytorch_half_pixel = {
    code = 3,
    source = function(at, axis) return axis.to > 1 and half_pixel(at, axis) or 0 end,
  },
  tf_half_pixel_for_nn = {
    code = 4,
    source = function(at, axis) return float((at + 0.5) / axis.scale) end,
  },
  half_pixel_symmetric = {
    source = function(at, axis)
      local offset = float(axis.from / 2 * (1 - float(axis.to / float(axis.scale * axis.from))))
      return float(offset + (at + 0.5) / axis.scale - 0.5)
    end,
  },
}

local ROUNDINGS = {
  round_prefer_floor = function(at) return math.ceil(at - 0.5) end,
  round_prefer_ceil = function(at) return math.floor(at + 0.5) end,
  floor = math.floor,
  ceil = math.ceil,
}

local FILTERS = {
  linear = { reach = 1, weight = function(distance) return 1 - distance end },
  cubic = {
    reach = 2,
    weight = function(d, a)
      return d <= 1 and ((a + 2) * d - a - 3) * d * d + 1 or ((d - 5) * d + 8) * d * a - 4 * a
    end,
  },
  nearest = false,
}

local function positions(node, axis)
  local source = COORDINATES[node.coordinate_transformation_mode].source
  return list.make(axis.to, function(i) return source(i - 1, axis) end)
end

local function clamped(index, axis) return math.max(0, math.min(index, axis.from - 1)) end

local function nearest(node, axis)
  local round = operator.choice(node, "nearest_mode", ROUNDINGS)
  return list.map(positions(node, axis), function(at) return clamped(round(at), axis) end)
end

local function filtered(node, x, number, axis, filter)
  local sources, taps, totals = positions(node, axis), {}, list.make(axis.to, 0)
  for offset = 1 - filter.reach, filter.reach do
    local tap = { indices = {}, weights = {} }
    for i, at in ipairs(sources) do
      local index = math.floor(at) + offset
      local excluded = node.exclude_outside ~= 0 and index ~= clamped(index, axis)
      tap.indices[i] = clamped(index, axis)
      tap.weights[i] = excluded and 0 or filter.weight(math.abs(index - at), node.cubic_coeff_a)
      totals[i] = totals[i] + tap.weights[i]
    end
    table.insert(taps, tap)
  end
  local result
  for _, tap in ipairs(taps) do
    local weights = list.map(tap.weights, function(weight, i) return weight / totals[i] end)
    local factors = Value.of(x.type, { axis.to }, weights):along(number, x.rank)
    local term = compute.mul(move.take(x, number, tap.indices), factors)
    result = result and compute.add(result, term) or term
  end
  return result
end

---@return table? # The arguments of std/resize, if it can do the job.
local function picture_arguments(node, x, axes)
  local height, width = axes[3], axes[4]
  local function still(axis) return axis.scale == 1 end
  if x.rank ~= 4 or x.array or not x:is_float() or not (still(axes[1]) and still(axes[2])) then
    return nil
  end
  local with = { height = height.to, width = width.to }
  if node.mode == "nearest" then
    local function repeats(axis)
      local times = axis.to // axis.from
      return axis.to % axis.from == 0
        and list.all(nearest(node, axis), function(index, i) return index == (i - 1) // times end)
    end
    return repeats(height) and repeats(width) and with or nil
  end
  with.mode, with.coordinates = 1, COORDINATES[node.coordinate_transformation_mode].code
  if node.mode ~= "linear" or not with.coordinates or with.coordinates == 4 then return nil end
  local function scale(axis)
    local implied = float(axis.to / axis.from)
    return axis.scale ~= implied and axis.scale or nil
  end
  with.scale_y, with.scale_x = scale(height), scale(width)
  return with
end

---@param axes onnx.Stretch[]
local function resized(node, x, axes)
  local filter = FILTERS[node.mode]
  check(not filter or x:is_float(), "only the nearest mode is supported for %s", x.type)
  local shape = list.map(axes, function(axis) return axis.to end)
  list.count(shape)
  -- ONNX resamples by the scales even so, where its runtime copies.
  local grows, scaled = false, false
  for number, axis in ipairs(axes) do
    grows, scaled = grows or axis.to ~= x.shape[number], scaled or axis.scale ~= 1
  end
  check(grows or not scaled, "scales other than 1 that change no size are not supported")
  local with = picture_arguments(node, x, axes)
  if with then
    with.src = x:laid(list.channels_last(4))
    return Value.step("resize", with, x.type, shape, list.channels_last(4))
  end
  for number, axis in ipairs(axes) do
    if axis.scale ~= 1 then
      x = filter and filtered(node, x, number, axis, filter)
        or move.take(x, number, nearest(node, axis))
    end
  end
  return x
end

---@param scales? number[]
---@param sizes? integer[]
---@return onnx.Stretch[]
local function stretches(node, x, scales, sizes)
  local numbers = node.axes and list.axes(node.axes, x.rank) or list.range(1, x.rank)
  check(
    not (scales and sizes) and #(scales or sizes or {}) == #numbers,
    "it needs a scale or a size for each axis"
  )
  check(x.count > 0, "an empty input is not supported")
  local axes = list.map(x.shape, function(size) return { from = size, to = size, scale = 1 } end)
  for i, number in ipairs(numbers) do
    local from = x.shape[number]
    local length = scales and float(from * scales[i]) or assert(sizes)[i]
    check(length >= 1 and length <= MAX_SIZE, "each size must be from 1 to %d", MAX_SIZE)
    -- ONNX's reference and its runtimes disagree on where the far corner then is.
    local corners = node.coordinate_transformation_mode == "align_corners"
    check(not corners or length % 1 == 0, "align_corners needs a scale that gives a whole size")
    axes[number] =
      { from = from, to = math.floor(length), scale = scales and scales[i] or float(length / from) }
  end
  return axes
end

local function numbers(value) return value and value.count > 0 and value:numbers() or nil end

local function upsample(node, x, scales)
  scales = check(scales, "it has no scales")
  local grows = list.all(scales, function(scale) return scale >= 1 end)
  check(grows or node.mode ~= "nearest", "shrinking in the nearest mode needs opset 11")
  node.coordinate_transformation_mode, node.nearest_mode, node.exclude_outside =
    "asymmetric", "floor", 0
  return resized(node, x, stretches(node, x, scales))
end

ops.Upsample = operator.define(
  "x:any scales:real!?",
  { mode = among("nearest", FILTERS), scales = operator.FLOATS },
  function(node, x, scales) return upsample(node, x, operator.list(node, "scales", scales)) end
)

-- `roi` and `extrapolation_value` concern only tf_crop_and_resize, which is refused.
ops.Resize = operator.define("x:any roi:real? scales:real!? sizes:index!?", {
  antialias = among(0),
  axes = operator.INTS,
  coordinate_transformation_mode = among("half_pixel", COORDINATES),
  cubic_coeff_a = -0.75,
  exclude_outside = 0,
  extrapolation_value = 0.0,
  keep_aspect_ratio_policy = among("stretch"),
  mode = among("nearest", FILTERS),
  nearest_mode = "round_prefer_floor",
}, function(node, x, roi, scales, sizes)
  if node.opset < 11 then
    require_constant(roi, "scales")
    return upsample(node, x, numbers(roi))
  end
  return resized(node, x, stretches(node, x, numbers(scales), numbers(sizes)))
end)

return ops
