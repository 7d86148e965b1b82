-- Stands between sizes that vary and the operators. Lua cannot refuse `size == 1` as it does
-- `size < 1`, so only an operator that is listed here is given such a size.
local Size = require("onnx.size")
local check = require("common.check")
local list = require("onnx.list")
local measures = require("onnx.measures")

-- These move their first input's elements. Concat moves those of all.
local MOVES = list.set([[Concat Expand Flatten Gather Reshape Slice Split Squeeze Tile Transpose
  Unsqueeze]])

-- Each has a case in tests/onnx/test_dims.py.
local OPERATORS = list.set([[
  Abs Acos Acosh Add And Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor
  Cast CastLike Ceil Celu Clip Cos Cosh Div Dropout Elu Equal Erf Exp Floor Gelu Greater
  GreaterOrEqual HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Less LessOrEqual Log Max Mean
  Min Mish Mod Mul Neg Not Or PRelu Pow Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh
  Softplus Softsign Sqrt Sub Sum Tan Tanh ThresholdedRelu Where Xor
  ConstantOfShape Range Shape Size
  DepthToSpace Pad SpaceToDepth Trilu
  Einsum Gemm MatMul
  BatchNormalization GroupNormalization InstanceNormalization LRN LayerNormalization LpNormalization
  MeanVarianceNormalization
  Conv ConvTranspose
  AveragePool GlobalAveragePool GlobalLpPool GlobalMaxPool LpPool MaxPool
  DFT GridSample NonMaxSuppression Resize RoiAlign STFT TopK Upsample
  GatherElements GatherND OneHot ScatterND
  ArgMax ArgMin CumSum Hardmax LogSoftmax ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax
  ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare Softmax
  ConvInteger DequantizeLinear DynamicQuantizeLinear MatMulInteger QLinearConv QLinearMatMul
  QuantizeLinear com.microsoft.DequantizeLinear com.microsoft.QuantizeLinear
  com.microsoft.DynamicQuantizeMatMul com.microsoft.GatherBlockQuantized com.microsoft.MatMulNBits
  com.microsoft.MatMulIntegerToFloat com.microsoft.QGemm com.microsoft.QLinearAdd
  com.microsoft.QLinearAveragePool com.microsoft.QLinearConcat com.microsoft.QLinearLeakyRelu
  com.microsoft.QLinearGlobalAveragePool com.microsoft.QLinearMul com.microsoft.QLinearSigmoid
  com.microsoft.QLinearSoftmax com.microsoft.QLinearWhere com.microsoft.QAttention
  com.microsoft.DynamicQuantizeLSTM com.microsoft.QEmbedLayerNormalization
  GRU LSTM RNN
  Attention Expm1 GeGLU Log1p RMSNormalization RotaryEmbedding SimplifiedLayerNormalization SwiGLU
  Swish TensorScatter
  com.microsoft.Attention com.microsoft.BiasGelu com.microsoft.EmbedLayerNormalization
  com.microsoft.FastGelu com.microsoft.FusedConv com.microsoft.FusedGemm com.microsoft.FusedMatMul
  com.microsoft.Gelu com.microsoft.GroupQueryAttention com.microsoft.MultiHeadAttention
  com.microsoft.QuickGelu com.microsoft.RotaryEmbedding com.microsoft.SkipLayerNormalization
  com.microsoft.SkipSimplifiedLayerNormalization
]])

---@return onnx.Atom[] # Those that the inputs' shapes or known elements depend on.
local function dims_of(inputs, count)
  local items = {}
  for i = 1, count do
    local input = inputs[i] or {}
    for _, item in ipairs(list.join(input.shape or {}, input.elements or {})) do
      if type(item) == "table" then table.insert(items, item) end
    end
  end
  return measures.dims(items)
end

local function converted(entry, node, count)
  check(MOVES[node.op_type] or OPERATORS[node.op_type], "it needs fixed sizes")
  local inputs = node.inputs
  local data = MOVES[node.op_type] and list.part(inputs, 1, node.op_type == "Concat" and count or 1)
  local function on_constants(numbered)
    local copy = setmetatable({ inputs = numbered }, { __index = node })
    table.move(inputs, #numbered + 1, count, #numbered + 1, numbered)
    return { entry.convert(copy, table.unpack(numbered, 1, count)) }
  end
  return data and measures.among(data) and measures.moved(data, on_constants)
    or { entry.convert(node, table.unpack(inputs, 1, count)) }
end

---@param dim onnx.Atom
local function range_of(dim)
  local multiple = dim.multiple > 1 and ":" .. dim.multiple or ""
  return ("%s=%d..%d%s"):format(dim.name, dim.low * dim.multiple, dim.high * dim.multiple, multiple)
end

---Converts a node. Where its sizes vary, a refusal names the dims.
---@param entry onnx.Operator
---@param node onnx.Node
---@param count integer Of its inputs, with those that are left out.
---@param given onnx.Dims
---@return onnx.Value[]
return function(entry, node, count, given)
  local dims = dims_of(node.inputs, count)
  if #dims == 0 then return { entry.convert(node, table.unpack(node.inputs, 1, count)) } end
  local ok, result = pcall(converted, entry, node, count)
  if ok then return result end
  ---@type common.Advice
  local fault = type(result) == "string" and { reason = result, options = {} } or result
  -- Lua's own message, where a loop, a format or an array wanted a number.
  local reason = fault.reason:find(Size.__name, 1, true) and "it needs fixed sizes" or fault.reason
  fault.reason = ("%s, with %s"):format(reason, table.concat(list.map(dims, range_of), " and "))
  if fault.unequal then fault.options = given:equating(table.unpack(fault.unequal)) end
  error(fault)
end
