-- Products and convolutions that take quantised operands.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local layers = require("onnx.quantized_layers")
local list = require("onnx.list")
local operator = require("onnx.operator")
local product = require("onnx.product")
local quantization = require("onnx.quantization")
local window = require("onnx.window")

local define, read = operator.define, quantization.read
local ops = {}

---@param kept -1|-2 The axis of a matrix that the product keeps.
---@return onnx.Quantized # With one scale and zero point, or those of each line of that axis.
local function operand(x, scale, zero, kept)
  local function parameter(given)
    if not given or given.count == 1 then return given and given:reshape({}) end
    check(x.rank >= 2, "a vector has one scale and one zero point")
    local shape = list.with(x.shape, x.rank - 2 - kept, 1)
    if given.rank == 1 then given = given:along(x.rank + 1 + kept, x.rank) end
    local fits = given.rank == x.rank
      and list.all(given.shape, function(size, i) return size == 1 or size == shape[i] end)
    check(fits, "a scale or zero point does not fit its matrix")
    return given
  end
  scale, zero = scale and compute.cast(scale, "float"), zero or Value.filled(x.type, {}, 0)
  return { x = x, scale = parameter(scale), zero = parameter(zero) }
end

---The layer gives steps of the result's scale, so that it rounds as ONNX Runtime does.
---@param layer fun(a: onnx.Quantized, w: onnx.Quantized, bias: onnx.Value?): onnx.Value
---@param a onnx.Quantized
---@param w onnx.Quantized
---@param bias? onnx.Value Integers, to add to the sums.
---@param scale? onnx.Value Without it, the result is real numbers.
---@return onnx.Value
local function requantized(layer, a, w, bias, scale, zero)
  local factor = compute.mul(a.scale, w.scale)
  local target = scale and read(factor, scale, zero or Value.filled("uchar", {}, 0))
  factor = target and compute.div(factor, target.scale) or factor
  bias = bias and compute.mul(compute.cast(bias, "float"), factor:reshape({ factor.count }))
  local result = layer({ x = a.x, zero = a.zero }, quantization.with(w, { scale = factor }), bias)
  if not target then return result end
  return quantization.quantize({
    x = result,
    scale = Value.filled("float", {}, 1),
    zero = target.zero,
  })
end

---@return onnx.Value
local function biased_product(a, b, bias)
  local result = layers.matmul(a, b)
  if not bias then return result end
  check(
    list.equal(list.broadcast(bias.shape, result.shape), result.shape),
    "the bias does not fit the product"
  )
  return product.add_bias(result, compute.cast(bias, "float"))
end

ops.MatMulInteger = define(
  "a:byte b:byte a_zero_point:byte? b_zero_point:byte?",
  {},
  function(_, a, b, a_zero, b_zero)
    return layers.matmul(operand(a, nil, a_zero, -2), operand(b, nil, b_zero, -1))
  end
)

local OPERANDS = "a:byte a_scale:real a_zero_point:byte b:byte b_scale:real b_zero_point:byte "
ops.QLinearMatMul = define(
  OPERANDS .. "scale:real zero_point:byte",
  {},
  function(_, a, a_scale, a_zero, b, b_scale, b_zero, ...)
    return requantized(
      biased_product,
      operand(a, a_scale, a_zero, -2),
      operand(b, b_scale, b_zero, -1),
      nil,
      ...
    )
  end
)

ops["com.microsoft.QGemm"] = define(
  OPERANDS .. "c:index? scale:real? zero_point:byte?",
  { alpha = 1.0, transA = 0, transB = 0 },
  function(node, a, a_scale, a_zero, b, b_scale, b_zero, ...)
    check(a.rank == 2 and b.rank == 2, "both inputs must be matrices")
    local left = read(product.oriented(a, node.transA), compute.mul(a_scale, node.alpha), a_zero)
    return requantized(
      biased_product,
      left,
      operand(product.oriented(b, node.transB), b_scale, b_zero, -1),
      ...
    )
  end
)

ops["com.microsoft.MatMulIntegerToFloat"] = define(
  "a:byte b:byte a_scale:real b_scale:real a_zero_point:byte? b_zero_point:byte? bias:real?",
  {},
  function(_, a, b, a_scale, b_scale, a_zero, b_zero, bias)
    local result =
      biased_product(operand(a, a_scale, a_zero, -2), operand(b, b_scale, b_zero, -1), bias)
    return compute.cast(result, a_scale.type)
  end
)

ops["com.microsoft.DynamicQuantizeMatMul"] = define(
  "a:real b:byte b_scale:same b_zero_point:byte? bias:same?",
  {},
  function(_, a, b, scale, zero, bias)
    return compute.cast(
      biased_product(quantization.by_range(a), operand(b, scale, zero, -1), bias),
      a.type
    )
  end
)

local WINDOW = window.attributes({ group = 1 })
ops.ConvInteger = define(
  "x:byte w:byte x_zero_point:byte? w_zero_point:byte?",
  WINDOW,
  function(node, x, w, x_zero, w_zero)
    return layers.convolution(
      layers.plain("Conv", node, w),
      read(x, nil, x_zero),
      read(w, nil, w_zero, 0)
    )
  end
)

ops.QLinearConv = define(
  OPERANDS .. "scale:real zero_point:byte bias:index?",
  WINDOW,
  function(node, x, x_scale, x_zero, w, w_scale, w_zero, scale, zero, bias)
    local function layer(...) return layers.convolution(layers.plain("Conv", node, w), ...) end
    return requantized(
      layer,
      read(x, x_scale, x_zero),
      read(w, w_scale, w_zero, 0),
      bias,
      scale,
      zero
    )
  end
)

local BLOCKS = { K = operator.INT, N = operator.INT, block_size = operator.INT }
BLOCKS.bits, BLOCKS.weight_prepacked =
  operator.among(4, list.positions({ 2, 4, 8 })), operator.among(0)
BLOCKS.accuracy_level = 0 -- It allows less than floats, and does not ask for it.
ops["com.microsoft.MatMulNBits"] = define(
  "a:real b:byte scales:same zero_points:number? g_idx:index? bias:same?",
  BLOCKS,
  function(node, a, b, scales, zero, groups, bias)
    local depth, outputs = operator.required(node, "K"), operator.required(node, "N")
    local bits, block = node.bits, operator.required(node, "block_size")
    check(not groups, "g_idx is not supported")
    check(
      block > 0 and block < 1 << 24 and block % layers.BLOCK_UNIT == 0,
      "block_size must be a multiple of 16, below 2^24"
    )
    check(
      depth > 0 and outputs > 0 and a.shape[a.rank] == depth,
      "a must have K columns, and K and N must be positive"
    )
    check(
      b.type == "uchar" and (not bias or bias.count == outputs),
      "b must be uchar, and the bias have N numbers"
    )
    local count = (depth + block - 1) // block
    local function rows(x, length, what)
      check(
        x.count == list.count({ outputs, length }),
        "%s must have N x %d elements",
        what,
        length
      )
      return x:laid(nil, { outputs, length })
    end
    local blocks = { bits = bits, block = block, scales = rows(scales, count, "scales") }
    blocks.weights = rows(b, count * block * bits // 8, "b")
    if zero and zero.type == "uchar" then
      local bytes = rows(zero, (count * bits + 7) // 8, "zero_points").shape
      blocks.zero_points = quantization.unpacked(zero:reshape(bytes), bits, count):laid()
    elseif zero then
      blocks.zero_points = rows(compute.cast(zero, "float"), count, "zero_points")
    end
    return layers.blockwise(a, blocks, bias)
  end
)

return ops
