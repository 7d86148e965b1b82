-- Finds the layers that a quantised model spells out with float operators, and gives them their
-- integers. The steps that dequantise those stay only if something else uses them.
local compute = require("onnx.compute")
local layers = require("onnx.quantized_layers")
local list = require("onnx.list")
local move = require("onnx.move")
local product = require("onnx.product")
local quantization = require("onnx.quantization")
local remembered = require("onnx.remembered")

local blocks_of = remembered(layers.blocks_of) -- Layers may share their weights.

local BYTES = list.set("char uchar")

---@type table<string, fun(node: onnx.Node, result: onnx.Value): onnx.Value?>
local RULES = {}

---@param x onnx.Value
---@return onnx.Quantized? # The bytes that it comes from.
local function bytes_of(x)
  local node = x.origin
  if node and node.op_type == "Transpose" then
    local q = bytes_of(node.inputs[1])
    local reversed = list.make(x.rank, function(i) return -i end)
    return q and quantization.transposed(q, list.axes(node.perm or reversed, x.rank))
  end
  return x.quantized and BYTES[x.quantized.x.type] and x.quantized or nil
end

---@return onnx.Quantized? # The same, if they have one scale.
local function activation(x)
  local q = bytes_of(x)
  return q and quantization.varies_only_along(q) and q or nil
end

---@param x onnx.Value
---@param a? onnx.Quantized Its bytes.
---@param w? onnx.Quantized
---@return onnx.Value?
local function matmul(x, a, w)
  if not (w and w.x.rank == 2 and w.x:is_fixed()) then return nil end
  if a and not (w.bits and w.x.array) and quantization.varies_only_along(w, 2) then
    return compute.cast(layers.matmul(a, w), x.type)
  end
  local blocks = w.x.array and blocks_of(w)
  return blocks and layers.blockwise(x, blocks)
end

function RULES.MatMul(node)
  local x, weights = table.unpack(node.inputs)
  return matmul(x, activation(x), bytes_of(weights))
end

function RULES.Gemm(node)
  local x, weights, c = table.unpack(node.inputs, 1, 3)
  local a, w, swap = activation(x), bytes_of(weights), { 2, 1 }
  if not w or x.rank ~= 2 or weights.rank ~= 2 then return nil end
  if node.transA ~= 0 then
    x, a = x:transpose(swap), a and quantization.transposed(a, swap)
  end
  if node.transB ~= 0 then w = quantization.transposed(w, swap) end
  if node.alpha ~= 1 then w = quantization.with(w, { scale = compute.mul(w.scale, node.alpha) }) end
  local result = matmul(x, a, w)
  if not result or not c or node.beta == 0 then return result end
  return product.add_bias(result, node.beta == 1 and c or compute.mul(c, node.beta))
end

function RULES.Conv(node, result)
  local a, w = activation(node.inputs[1]), bytes_of(node.inputs[2])
  if not (a and w and quantization.varies_only_along(w, 1)) then return nil end
  local plain = layers.plain("Conv", node, w.x)
  return compute.cast(layers.convolution(plain, a, w, node.inputs[3]), result.type)
end

local ENDS = { { "x", "left", "right" }, { "y", "top", "bottom" }, { "z", "front", "back" } }

---A transposed convolution is a plain one of its input spread out, with the weights reversed.
function RULES.ConvTranspose(node, result)
  local a, w = activation(node.inputs[1]), bytes_of(node.inputs[2])
  if not (a and w and w.x.array and quantization.varies_only_along(w, 2)) then return nil end
  local sizes, groups = w.x.shape, node.group
  local kernel, outputs = list.part(sizes, 3), sizes[2] * groups
  local taps = list.count(kernel)
  local reversed = move.slice(
    w.x:reshape({ groups, sizes[1] // groups, sizes[2], taps }),
    { [4] = { start = taps - 1, size = taps, step = -1 } }
  )
  local weights = reversed:transpose({ 1, 3, 4, 2 })
  local stored = list.join(
    { outputs },
    list.raised(kernel, math.max(#kernel, 2)),
    { sizes[1] // groups }
  )
  local function plain(x)
    local like = layers.plain("ConvTranspose", node, w.x)(x)
    local given = like.tensor.step.with
    local with = { src = given.src, weights = weights:laid(nil, stored), groups = given.groups }
    for i = 1, #kernel do
      local axis, before, after = table.unpack(ENDS[i])
      local dilation = given["dilation_" .. axis]
      local reach = (kernel[#kernel + 1 - i] - 1) * (dilation or 1)
      with["input_dilation_" .. axis], with["dilation_" .. axis] =
        given["stride_" .. axis], dilation
      with["pad_" .. before] = reach - (given["pad_" .. before] or 0)
      with["pad_" .. after] = reach
        - (given["pad_" .. after] or 0)
        + (given["output_pad_" .. axis] or 0)
    end
    like.tensor.step.with = with
    return like
  end
  local function repeated(x) return move.expand(x:reshape({ 1, x.count }), { groups, sizes[2] }) end
  local turned = { x = weights:reshape(stored), scale = repeated(w.scale), zero = repeated(w.zero) }
  return compute.cast(layers.convolution(plain, a, turned, node.inputs[3]), result.type)
end

function RULES.Gather(node)
  local source, indices = table.unpack(node.inputs)
  return quantization.looked_up(source, list.axis(node.axis, source.rank), indices)
end

---@return onnx.Value? computed One number.
---@return onnx.Value? constant
local function factors_of(scale)
  if scale.array then return nil, scale end
  local node = scale.origin
  for i = 1, node and node.op_type == "Mul" and node.broadcast ~= 1 and 2 or 0 do
    local computed, constant = node.inputs[i], node.inputs[3 - i]
    if constant.array and computed.rank == 0 then return computed, constant end
  end
end

---What quantize_dynamic writes: sums that are cast, and multiplied by the product of two scales.
function RULES.Mul(node, result)
  for i = 1, node.broadcast ~= 1 and 2 or 0 do
    local cast, computed, constant = node.inputs[i].origin, factors_of(node.inputs[3 - i])
    local sums = cast and cast.op_type == "Cast" and result:is_float() and cast.inputs[1]
    local scaled = sums and sums.scaled and constant and sums.scaled(computed, constant)
    if scaled then return compute.cast(scaled, result.type) end
  end
end

---@param value onnx.Value What a node has just made.
---@return onnx.Value? # The same numbers, from integers.
return function(value)
  local rule = RULES[value.origin.op_type]
  return rule and rule(value.origin, value)
end
