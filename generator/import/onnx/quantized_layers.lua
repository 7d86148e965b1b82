-- Products and convolutions whose weights stay integers on the device.
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local convolutions = require("onnx.ops.convolution")
local list = require("onnx.list")
local move = require("onnx.move")
local product = require("onnx.product")
local quantization = require("onnx.quantization")
local remembered = require("onnx.remembered")

---@class (partial) onnx.Value
---@field scaled? fun(src_scale: onnx.Value?, weight_scale: onnx.Value): onnx.Value? The same sums
---as floats, if the scales suit their step.

---Makes a float layer's step, for its layout and its scalars. Its operands' types do not matter.
---@alias onnx.Layer fun(x: onnx.Value): onnx.Value

local M = {}

M.BLOCK_UNIT = 16 -- A block of std/blockwise_fully_connected is a multiple of this.

---@param plain onnx.Value
---@param operands table<string, any> Added to those of its step.
---@return onnx.Value # Laid out the same, but from another op.
local function replaced(plain, op, operands, type)
  for key, operand in pairs(plain.tensor.step.with) do
    operands[key] = operands[key] or operand
  end
  return plain:like(Tensor.computed(op, operands, type, plain.tensor.shape))
end

---@type fun(x: onnx.Value?, outputs: integer, type: string): onnx.Tensor? A number for each output.
local per_output = remembered(
  function(x, outputs, type)
    return x and move.expand(compute.cast(x, type):reshape({ x.count }), { outputs }):laid()
  end
)

---@param zero onnx.Value
---@return onnx.Value? # Nil where it is known to be 0.
local function unless_zero(zero)
  return not (zero.array and zero.array:extent() == 0) and zero or nil
end

---@param plain onnx.Layer
---@param axis integer The result's channels.
---@param a onnx.Quantized With one scale and one zero point.
---@param w onnx.Quantized Those of each output. With no scale, the result is the sums.
---@param bias? onnx.Value
---@return onnx.Value
local function integer_layer(op, plain, axis, a, w, bias)
  local dynamic = a.x.dynamic
  local floats = dynamic and dynamic.scale == a.scale and dynamic.zero == a.zero and dynamic.floats
  local like = plain(floats or a.x)
  local outputs, with = like.shape[axis], {}
  if not floats then
    with.src_scale = per_output(a.scale, 1, "float")
    with.src_zero_point = per_output(unless_zero(a.zero), 1, "int")
  end
  with.weight_scale, with.bias =
    per_output(w.scale, outputs, "float"), per_output(bias, outputs, "float")
  with.weight_zero_point = per_output(unless_zero(w.zero), outputs, "int")
  local result = replaced(like, op, with, w.scale and "float" or "int"):typed()
  if not w.scale then
    function result.scaled(src_scale, scale)
      local shape = list.with(list.make(result.rank, 1), axis, scale.count)
      if not list.equal(list.raised(scale.shape, result.rank), shape) then return nil end
      if scale.count ~= 1 and scale.count ~= outputs then return nil end
      local scaled = quantization.with(w, { scale = scale })
      return integer_layer(op, plain, axis, quantization.with(a, { scale = src_scale }), scaled)
    end
  elseif w.scale.array and (not bias or bias.array) then
    local function apply(scale, shift)
      local scales = scale and compute.mul(w.scale:reshape({ w.scale.count }), scale)
      local scaled = quantization.with(w, { scale = scales })
      return integer_layer(op, plain, axis, a, scaled, product.shifted(bias, scale, shift))
    end
    result.affine = { axis = axis, apply = apply }
  end
  return result
end

---@param q onnx.Quantized
---@return integer? # Its zero point, if that is one constant.
local function fixed_zero(q)
  return q.zero:number() --[[@as integer?]]
end

---Zero points that are not one constant come off afterwards, with the sums of the rows and columns.
---@param a onnx.Quantized
---@param b onnx.Quantized
---@return onnx.Value
local function general_product(a, b, shape)
  local with = { a = a.x:laid(), b = b.x:laid() }
  with.a_zero_point, with.b_zero_point = fixed_zero(a), fixed_zero(b)
  local sums = Value.step("matmul_int8", with, "int", shape)
  local function without(q, other, other_zero, axis)
    local centred = compute.sub(compute.cast(other.x, "int"), other_zero)
    local totals = compute.reduce("sum", centred, { axis })
    return compute.sub(sums, compute.mul(totals, compute.cast(q.zero, "int")))
  end
  if not fixed_zero(a) then sums = without(a, b, fixed_zero(b) or 0, b.x.rank - 1) end
  if not fixed_zero(b) then sums = without(b, a, compute.cast(a.zero, "int"), a.x.rank) end
  if not b.scale then return sums end
  return compute.mul(
    compute.cast(sums, "float"),
    a.scale and compute.mul(a.scale, b.scale) or b.scale
  )
end

---@param a onnx.Quantized Of bytes, with a scale and a zero point for each row at most.
---@param b onnx.Quantized The same for each column. With no scale, the result is the sums.
---@return onnx.Value
function M.matmul(a, b)
  return product.general(a.x, b.x, function(left, right, shape)
    if right.rank > 2 or not right:is_fixed() or not quantization.varies_only_along(a) then
      return general_product(
        quantization.with(a, { x = left }),
        quantization.with(b, { x = right }),
        shape
      )
    end
    local weights = right:laid({ 2, 1 })
    local function plain(x)
      return compute.by_rows(
        "fully_connected",
        x:raised(left.rank),
        { weights = weights },
        right.shape[2]
      )
    end
    return integer_layer("quantized_fully_connected", plain, left.rank, a, b)
  end)
end

---@param op_type "Conv"|"ConvTranspose"
---@param node onnx.Node Has that operator's attributes.
---@param weights onnx.Value
---@return onnx.Layer
function M.plain(op_type, node, weights)
  return function(x)
    local copy = setmetatable({ inputs = { x, weights } }, { __index = node })
    return convolutions[op_type].convert(copy, x, weights)
  end
end

---@param plain onnx.Layer
---@param a onnx.Quantized With one scale and one zero point.
---@param w onnx.Quantized With those of each output at most.
---@param bias? onnx.Value
---@return onnx.Value
function M.convolution(plain, a, w, bias)
  check(
    not bias or list.equal(bias.shape, { w.x.shape[1] }),
    "the bias needs one number for each output"
  )
  return integer_layer("quantized_conv", plain, 2, a, w, bias)
end

---Weights as MatMulNBits has them, with a row for each output.
---@class onnx.Blocks
---@field weights onnx.Tensor
---@field scales onnx.Tensor
---@field zero_points? onnx.Tensor
---@field bits integer
---@field block integer

---@param x onnx.Value Floats.
---@param blocks onnx.Blocks
---@param bias? onnx.Value
---@return onnx.Value
function M.blockwise(x, blocks, bias)
  check(x.count ~= 0, "an empty matrix is not supported")
  local outputs, with = blocks.weights.shape[1], {}
  for key, operand in pairs(blocks) do
    with[key] = operand
  end
  with.bias = per_output(bias, outputs, "float")
  local like = compute.by_rows("fully_connected", x, {}, outputs)
  local result = replaced(like, "blockwise_fully_connected", with, x.type)
  local function apply(scale, shift)
    if scale then return compute.add(compute.mul(result, scale), shift) end
    return M.blockwise(x, blocks, product.shifted(bias, nil, shift))
  end
  result.affine = { axis = x.rank, apply = apply }
  return result
end

---@param w onnx.Quantized A constant matrix of bytes, with a column for each output.
---@return onnx.Blocks? # Nil if its scales do not go by such blocks.
function M.blocks_of(w)
  local depth, outputs, unit = w.x.shape[1], w.x.shape[2], M.BLOCK_UNIT
  local whole = quantization.varies_only_along(w, 2)
  if not (whole or w.axis == 1 and w.block % unit == 0) then return nil end
  local bits, block =
    w.bits or 8, math.min(w.block or depth + unit, (depth + unit - 1) // unit * unit)
  local count = (depth + block - 1) // block
  local function rows(x) return move.expand(x:raised(2), { count, outputs }):laid({ 2, 1 }) end
  local zero, matrix = quantization.packed_zero(w), w.x:transpose({ 2, 1 })
  matrix.label = w.x.label
  return {
    weights = quantization.packed(matrix, bits, count * block):laid(),
    scales = rows(w.scale),
    zero_points = zero:number() ~= 1 << bits - 1 and rows(zero) or nil,
    bits = bits,
    block = block,
  }
end

return M
