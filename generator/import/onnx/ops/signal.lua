-- Fourier transforms, and the windows and mel filters that go with them. Those become constants.
local Array = require("onnx.array")
local Value = require("onnx.value")
local check = require("common.check")
local list = require("onnx.list")
local operator = require("onnx.operator")
local proto = require("onnx.proto")

local define, scalar = operator.define, operator.scalar
local ops = {}

local MAX_LENGTH = 1 << 24

local function checked_length(length, what)
  check(math.type(length), "%s must be fixed", what)
  check(length >= 1 and length <= MAX_LENGTH, "%s must be from 1 to %d", what, MAX_LENGTH)
  return length
end

---@param x onnx.Value
local function check_parts(x)
  local parts = x.shape[x.rank]
  check(x.rank >= 2 and (parts == 1 or parts == 2), "the last axis must have the size 1 or 2")
end

local DFT = { axis = 1, inverse = 0, onesided = 0 }
ops.DFT = define("x:real dft_length:index!? axis:index!?", DFT, function(node, x, length, chosen)
  check_parts(x)
  local number = chosen and scalar(chosen, "axis") or node.opset >= 20 and -2 or node.axis
  local axis = list.axis(number, x.rank)
  check(axis < x.rank, "the last axis cannot be transformed")
  local inverse, onesided = node.inverse ~= 0, node.onesided ~= 0
  local real, given = inverse and onesided, x.shape[axis]
  local n = length and scalar(length, "dft_length") or real and 2 * (given - 1) or given
  checked_length(n, "the length")
  local shape = list.with(x.shape, axis, onesided and not inverse and n // 2 + 1 or n)
  shape[x.rank] = real and 1 or 2
  local order = x:order_ending(x.rank)
  local with = { src = x:laid(order), axis = list.positions(order)[axis] - 1, length = n }
  with.inverse, with.onesided = inverse or nil, onesided or nil
  return Value.step("dft", with, x.type, shape, order)
end)

ops.STFT = define(
  "x:real frame_step:index! window:same? frame_length:index!?",
  { onesided = 1 },
  function(node, x, step, window, length)
    if x.rank == 2 then x = x:reshape(list.join(x.shape, { 1 })) end -- As PyTorch exports it.
    check(x.rank == 3, "the signal must have rank 3")
    check_parts(x)
    local hop, samples = checked_length(scalar(step, "frame_step"), "frame_step"), x.shape[2]
    local n = length and scalar(length, "frame_length") or window and window.count or samples
    check(checked_length(n, "a frame's length") <= samples, "a frame is longer than the signal")
    check(not window or list.equal(window.shape, { n }), "the window must be as long as a frame")
    local with = { src = x:laid(), window = window and window:laid(), length = n, hop = hop }
    with.onesided = node.onesided ~= 0
    local shape = { x.shape[1], (samples - n) // hop + 1, with.onesided and n // 2 + 1 or n, 2 }
    return Value.step("stft", with, x.type, shape)
  end
)

---@param element fun(index: integer): number
---@return onnx.Value # Of the type that the node asks for.
local function tabulated(node, shape, element)
  local type = proto.type(node.output_datatype)
  return Value.constant(Array.generate("double", shape, element):copy(type))
end

---@param terms fun(node: onnx.Node): number, number, number? Of the constant and the two cosines.
local function cosine_window(attributes, terms)
  attributes.output_datatype, attributes.periodic = 1, 1
  return define("size:index!", attributes, function(node, size)
    local length = checked_length(scalar(size, "size"), "size")
    local period, a, b, c = node.periodic ~= 0 and length or length - 1, terms(node)
    return tabulated(node, { length }, function(i)
      local angle = 2 * math.pi * i / period
      return a - b * math.cos(angle) + (c or 0) * math.cos(2 * angle)
    end)
  end)
end

ops.HannWindow = cosine_window({}, function() return 0.5, 0.5 end)
ops.BlackmanWindow = cosine_window({}, function() return 0.42, 0.5, 0.08 end)
ops.HammingWindow = cosine_window({ alpha = 0.54, beta = 0.46 }, function(node)
  if node.opset < 29 then return 25 / 46, 21 / 46 end
  return node.alpha, node.beta
end)

local function mel(hertz) return 2595 * math.log(1 + hertz / 700, 10) end

ops.MelWeightMatrix = define(
  [[num_mel_bins:index! dft_length:index! sample_rate:index! lower_edge_hertz:real!
  upper_edge_hertz:real!]],
  { output_datatype = 1 },
  function(node, ...)
    local numbers = list.map({ ... }, function(input) return scalar(input, "each input") end)
    local bands, length, rate, lower, upper = table.unpack(numbers)
    local bins = checked_length(length, "dft_length") // 2 + 1
    checked_length(checked_length(bands, "num_mel_bins") * bins, "the matrix's size")
    checked_length(rate, "sample_rate")
    check(lower >= 0 and lower <= upper, "the edges must rise from 0 or more")
    -- ONNX divides the range by the number of edges, so the last one falls short of `upper`.
    local edges = list.make(bands + 2, function(i)
      local place = mel(lower) + (i - 1) * (mel(upper) - mel(lower)) / (bands + 2)
      return (length + 1) * 700 * (10 ^ (place / 2595) - 1) // rate
    end)
    check(edges[#edges] <= bins, "the upper edge is above half the sample rate")
    return tabulated(node, { bins, bands }, function(i)
      local bin, left, peak, right = i // bands, table.unpack(edges, i % bands + 1, i % bands + 3)
      if bin == peak then return 1 end
      if bin <= left or bin >= right then return 0 end
      return bin < peak and (bin - left) / (peak - left) or (right - bin) / (right - peak)
    end)
  end
)

return ops
