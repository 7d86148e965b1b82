-- What quantize_dynamic makes of operators that hold a whole layer. Each is the float operator,
-- which is given other products or tables.
local attention = require("onnx.ops.fused_attention")["com.microsoft.Attention"]
local check = require("common.check")
local compute = require("onnx.compute")
local embedding = require("onnx.ops.fused_norms")["com.microsoft.EmbedLayerNormalization"]
local layers = require("onnx.quantized_layers")
local list = require("onnx.list")
local lstm = require("onnx.ops.recurrent").LSTM
local move = require("onnx.move")
local operator = require("onnx.operator")
local product = require("onnx.product")
local quantization = require("onnx.quantization")

local read = quantization.read
local ops = {}

---@return onnx.Quantized[] # A matrix for each direction.
local function directions(weights, scale, zero)
  check(weights.rank == 3 and scale.rank > 0 and zero.rank > 0, "its weights' ranks do not fit")
  local count = weights.shape[1]
  check(scale.shape[1] == count and zero.shape[1] == count, "each direction needs its own scale")
  return list.make(count, function(i)
    local function own(x) return move.part(x, 1, i - 1, 1):reshape(list.part(x.shape, 2)) end
    return read(own(weights), own(scale), own(zero), 1)
  end)
end

ops["com.microsoft.DynamicQuantizeLSTM"] = operator.define(
  [[x:real w:byte r:byte b:same? lengths:index!? initial_h:same? initial_c:same? peepholes:same?
  w_scale:real w_zero_point:byte r_scale:real r_zero_point:byte]],
  lstm.attributes,
  function(node, x, w, r)
    local given = node.inputs
    local matrices =
      { w = directions(w, given[9], given[10]), r = directions(r, given[11], given[12]) }
    function node.multiply(rows, name, direction)
      return compute.cast(
        layers.matmul(quantization.by_range(rows), matrices[name][direction]),
        x.type
      )
    end
    node.inputs = table.move(given, 1, 8, 1, {})
    node.inputs[2], node.inputs[3] = w:transpose({ 1, 3, 2 }), r:transpose({ 1, 3, 2 })
    return lstm.convert(node, table.unpack(node.inputs, 1, 3))
  end
)

ops["com.microsoft.QAttention"] = operator.define(
  [[x:byte weights:byte bias:real x_scale:real weight_scale:real mask_index:index?
  x_zero_point:same? weight_zero_point:byte? past:real?]],
  attention.attributes,
  function(node, x, weights, bias, x_scale, scale, mask, x_zero, zero, past)
    check(weights.rank == 2, "the weights must be a matrix")
    check(not past or past.type == bias.type, "the past and the bias have different types")
    local sums = layers.matmul(read(x, x_scale, x_zero), read(weights, scale, zero, 1))
    node.projected =
      compute.cast(product.biased(sums, compute.cast(bias, "float"), true), bias.type)
    return attention.convert(node, x, weights, nil, mask, past)
  end
)

ops["com.microsoft.QEmbedLayerNormalization"] = operator.define(
  [[ids:index segment_ids:index? words:byte positions:byte segments:byte? gamma:byte beta:byte
  mask:index? word_scale:real position_scale:real segment_scale:real? gamma_scale:real
  beta_scale:real word_zero_point:byte position_zero_point:byte segment_zero_point:byte?
  gamma_zero_point:byte beta_zero_point:byte]],
  { epsilon = embedding.attributes.epsilon },
  function(node, ids, segment_ids)
    local given = node.inputs
    local function real(i)
      check(not given[i] or given[i + 6], "input %d has no scale", i)
      return given[i] and quantization.dequantize(read(given[i], given[i + 6], given[i + 11]))
    end
    check(ids.rank == 2 and given[4].rank == 2, "ids and positions must have two axes")
    check(ids.shape[2] <= given[4].shape[1], "there are more ids than positions")
    local order = move.counting("int", ids.shape[2], 2, 2)
    return embedding.convert(
      node,
      ids,
      segment_ids,
      real(3),
      real(4),
      real(5),
      real(6),
      real(7),
      given[8],
      order
    )
  end
)

return ops
