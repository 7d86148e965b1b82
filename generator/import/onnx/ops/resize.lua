-- Pictures take std/resize where it means the same. Anything else is resized an axis at a time: by
-- std/resample, or in the nearest mode with fixed sizes by gathering with a table made here.
local Size = require("onnx.size")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local require_constant = require("onnx.require_constant")

local among = operator.among
local ops = {}

local MAX_SIZE = 1 << 20
local SIZE_RANGE = ("each size must be from 1 to %d"):format(MAX_SIZE)
local FINEST = 1 << 10 -- An axis that varies takes the scales that are multiples of one over this.

---@class onnx.Stretch
---@field from onnx.Count
---@field to onnx.Count
---@field scale? number Nil where it varies.
---@field odd_scale? number The same, unless the sizes imply it.

-- Which pixel is nearest depends on rounding, so positions are floats, as in ONNX Runtime.
local function float(number) return (("f"):unpack(("f"):pack(number))) end

local function half_pixel(at, axis) return float(float((at + 0.5) / axis.scale) - 0.5) end

---@type table<string, {code: integer, source: fun(at: integer, axis: onnx.Stretch): number}>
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
    code = 5,
    source = function(at, axis)
      local offset = float(axis.from / 2 * (1 - float(axis.to / float(axis.scale * axis.from))))
      return float(offset + (at + 0.5) / axis.scale - 0.5)
    end,
  },
}

---@type table<string, {code: integer, round: fun(at: number): integer}>
local ROUNDINGS = {
  round_prefer_floor = { code = 0, round = function(at) return math.ceil(at - 0.5) end },
  round_prefer_ceil = { code = 1, round = function(at) return math.floor(at + 0.5) end },
  floor = { code = 2, round = math.floor },
  ceil = { code = 3, round = math.ceil },
}

local BYTES = list.set("char uchar")
local MODES = { nearest = 0, linear = 1, cubic = 2 }
local POLICIES = { stretch = false, not_larger = math.min, not_smaller = math.max }

---@param axis {from: integer, to: integer, scale: number}
---@return integer[] # The source of each element.
local function nearest(node, axis)
  local source = COORDINATES[node.coordinate_transformation_mode].source
  local round = operator.choice(node, "nearest_mode", ROUNDINGS).round
  return list.make(
    axis.to,
    function(i) return math.max(0, math.min(round(source(i - 1, axis)), axis.from - 1)) end
  )
end

---@param axis onnx.Stretch
local function varies(axis) return list.varies({ axis.from, axis.to }) end

---@param axis onnx.Stretch
---@return boolean # Whether the nearest mode gives each element a whole number of times.
local function repeats(node, axis)
  local times = Size.quotient(axis.to, axis.from)
  if not times or Size.is(times) or axis.odd_scale then return false end
  if varies(axis) then
    -- Only align_corners has a pattern that depends on the size.
    if times > 1 and node.coordinate_transformation_mode == "align_corners" then return false end
    axis = { from = 3, to = 3 * times, scale = axis.scale }
  end
  return list.all(nearest(node, axis), function(index, i) return index == (i - 1) // times end)
end

---@param axis onnx.Stretch
local function resampled(node, x, number, axis)
  check(x:is_float(), "%s is supported only in the nearest mode, with fixed sizes", x.type)
  local with = { axis = x:place(number), size = axis.to, scale = axis.odd_scale }
  with.mode, with.cubic_a = MODES[node.mode], node.mode == "cubic" and node.cubic_coeff_a or nil
  with.rounding = with.mode == 0 and operator.choice(node, "nearest_mode", ROUNDINGS).code or nil
  with.coordinates = COORDINATES[node.coordinate_transformation_mode].code
  with.antialias, with.exclude_outside = node.antialias == 1, node.exclude_outside ~= 0 or nil
  return x:through("resample", with, list.with(x.shape, number, axis.to))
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
    return repeats(node, height) and repeats(node, width) and with or nil
  end
  with.mode, with.coordinates = 1, COORDINATES[node.coordinate_transformation_mode].code
  local widens = node.antialias == 1 and math.min(height.scale or 0, width.scale or 0) < 1
  if node.mode ~= "linear" or widens or with.coordinates >= 4 then return nil end
  with.scale_y, with.scale_x = height.odd_scale, width.odd_scale
  return with
end

---@param axes onnx.Stretch[]
local function resized(node, x, axes)
  local picked = node.mode == "nearest" and #list.filter(axes, varies) == 0
  if BYTES[x.type] and not picked then
    local floats = resized(node, compute.cast(x, "float"), axes)
    return compute.cast(compute.unary("round", floats), x.type)
  end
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
      local by_table = node.mode == "nearest" and not varies(axis)
      x = by_table and move.take(x, number, nearest(node, axis)) or resampled(node, x, number, axis)
    end
  end
  return x
end

---@param from onnx.Count
---@param to onnx.Count
---@return onnx.Stretch
local function to_size(from, to)
  local ratio = Size.quotient(to, from)
  if not list.varies({ from, to }) then ratio = float(to / from) end
  return { from = from, to = to, scale = not Size.is(ratio) and ratio or nil }
end

---@param from onnx.Count
---@param rounded? boolean To the nearest size, instead of down.
---@return onnx.Stretch
---@return boolean whole Whether the scale gives the size with no rounding.
local function by_scale(from, scale, rounded)
  check(type(scale) == "number", "the scales must not vary")
  check(scale > 0 and scale <= MAX_SIZE, SIZE_RANGE)
  local to, whole
  if Size.is(from) then
    local parts = math.tointeger(scale * FINEST)
    local exact = parts and Size.most(from) * parts // Size.gcd(parts, FINEST) <= 1 << 24
    check(exact, "the scale %g gives a size that depends on rounding", scale)
    to, whole = from * parts // FINEST, Size.quotient(from * parts, FINEST) ~= nil
  else
    local length = float(from * scale)
    to, whole = math.floor(rounded and length + 0.5 or length), length % 1 == 0
  end
  local implied = Size.is(from) and whole or not Size.is(from) and scale == float(to / from)
  return { from = from, to = to, scale = scale, odd_scale = not implied and scale or nil }, whole
end

---@param scales? number[]
---@param sizes? onnx.Count[]
---@return onnx.Stretch[]
local function stretches(node, x, scales, sizes)
  local numbers = node.axes and list.axes(node.axes, x.rank) or list.range(1, x.rank)
  check(
    not (scales and sizes) and #(scales or sizes or {}) == #numbers,
    "it needs a scale or a size for each axis"
  )
  check(Size.least(x.count) > 0, "an empty input is not supported")
  local axes = list.map(x.shape, function(size) return { from = size, to = size, scale = 1 } end)
  local policy = sizes and POLICIES[node.keep_aspect_ratio_policy]
  if sizes and policy then
    local wished = list.map(numbers, function(axis, i) return float(sizes[i] / x.shape[axis]) end)
    scales = list.make(#numbers, policy(table.unpack(wished)))
  end
  for i, number in ipairs(numbers) do
    local axis, whole
    if scales then
      axis, whole = by_scale(x.shape[number], scales[i], policy and true)
    else
      axis, whole = to_size(x.shape[number], assert(sizes)[i]), true
    end
    check(Size.at_most(1, axis.to) and Size.at_most(axis.to, MAX_SIZE), SIZE_RANGE)
    -- ONNX's reference and its runtimes disagree on where the far corner then is.
    local corners = node.coordinate_transformation_mode == "align_corners"
    check(whole or not corners, "align_corners needs a scale that gives a whole size")
    axes[number] = axis
  end
  return axes
end

local function numbers(value) return value and value.count ~= 0 and value:numbers() or nil end

local function upsample(node, x, scales)
  scales = check(scales, "it has no scales")
  local grows = list.all(scales, function(scale) return type(scale) == "number" and scale >= 1 end)
  check(grows or node.mode ~= "nearest", "shrinking in the nearest mode needs opset 11")
  node.coordinate_transformation_mode, node.nearest_mode, node.exclude_outside =
    "asymmetric", "floor", 0
  return resized(node, x, stretches(node, x, scales))
end

ops.Upsample = operator.define("x:any scales:real!?", {
  height_scale = operator.FLOAT,
  mode = among("nearest", list.set("nearest linear bilinear cubic")),
  scales = operator.FLOATS,
  width_scale = operator.FLOAT,
}, function(node, x, input)
  -- Before opset 7 it took only pictures, with other names.
  if node.mode == "bilinear" then node.mode = "linear" end
  local of_picture = node.height_scale
    and { 1.0, 1.0, node.height_scale, operator.required(node, "width_scale") }
  return upsample(node, x, operator.list(node, "scales", input) or of_picture)
end)

-- `roi` and `extrapolation_value` concern only tf_crop_and_resize, which is refused.
ops.Resize = operator.define("x:any roi:real? scales:real!? sizes:index!?", {
  antialias = among(0, { [0] = true, true }),
  axes = operator.INTS,
  coordinate_transformation_mode = among("half_pixel", COORDINATES),
  cubic_coeff_a = -0.75,
  exclude_outside = 0,
  extrapolation_value = 0.0,
  keep_aspect_ratio_policy = among("stretch", POLICIES),
  mode = among("nearest", MODES),
  nearest_mode = "round_prefer_floor",
}, function(node, x, roi, scales, sizes)
  if node.opset < 11 then
    require_constant(roi, "scales")
    return upsample(node, x, numbers(roi))
  end
  return resized(node, x, stretches(node, x, numbers(scales), numbers(sizes)))
end)

return ops
