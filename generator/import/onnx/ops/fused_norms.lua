-- RMS norm, and the norms that ONNX Runtime's optimiser has fused with what comes before them.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local normalize = require("onnx.normalize")
local operator = require("onnx.operator")
local product = require("onnx.product")
local quantization = require("onnx.quantization")

local define = operator.define
local ops = {}

local RMS = { axis = -1, epsilon = 1e-5, stash_type = operator.among(1) }
ops.RMSNormalization = define("x:real scale:real", RMS, function(node, x, scale)
  local axis = list.axis(node.axis, x.rank)
  if scale.type == x.type then return normalize.rms(x, axis, node.epsilon, scale) end
  return compute.mul(compute.cast(normalize.rms(x, axis, node.epsilon), scale.type), scale)
end)
-- ONNX Runtime writes this one in the standard domain.
ops.SimplifiedLayerNormalization = ops.RMSNormalization

local EPSILON = 1e-12

local function with_skip(node, x, skip, bias)
  local sum = compute.add(bias and product.biased(x, bias, node.alone[1]) or x, skip)
  check(x.rank > 0 and list.equal(sum.shape, x.shape), "skip does not fit the input")
  return sum
end

ops["com.microsoft.SkipLayerNormalization"] = define(
  "x:real skip:same gamma:same beta:same? bias:same?",
  { epsilon = EPSILON },
  function(node, x, skip, gamma, beta, bias)
    local sum = with_skip(node, x, skip, bias)
    return normalize.layer(sum, x.rank, node.epsilon, gamma, beta), nil, nil, sum
  end
)

ops["com.microsoft.SkipSimplifiedLayerNormalization"] = define(
  "x:real skip:same gamma:same bias:same?",
  { epsilon = EPSILON },
  function(node, x, skip, gamma, bias)
    local sum = with_skip(node, x, skip, bias)
    return normalize.rms(sum, x.rank, node.epsilon, gamma), nil, nil, sum
  end
)

---@param mask? onnx.Value
---@return onnx.Value # The number of ones in each row.
local function lengths_of(mask, batch)
  if not mask then return move.expand(Value.filled("int", {}, 0), { batch }) end
  check(mask.rank == 2, "the mask must have two axes")
  local ones = compute.cast(compute.equal(mask, 1), "int")
  return compute.reduce("sum", ones, { 2 }):reshape({ batch })
end

ops["com.microsoft.EmbedLayerNormalization"] = define(
  [[ids:index segment_ids:index? words:real positions:real segments:real? gamma:real beta:real
  mask:index? position_ids:index?]],
  { epsilon = EPSILON, mask_index_type = operator.INT },
  function(node, ids, segment_ids, words, positions, segments, gamma, beta, mask, position_ids)
    check(ids.rank == 2, "ids must have two axes")
    check(not segment_ids == not segments, "segment_ids and segments go together")
    for _, part in ipairs({ words, positions, gamma, beta, segments }) do
      check(part.type == words.type, "its weights are %s and %s", words.type, part.type)
    end
    local function rows(embedding, indices)
      check(embedding.rank == 2, "an embedding must have two axes")
      if indices then
        return quantization.looked_up(embedding, 1, indices) or move.gather(embedding, 1, indices)
      end
      check(ids.shape[2] <= embedding.shape[1], "there are more ids than positions")
      return move.part(embedding, 1, 0, ids.shape[2])
    end
    local sum = compute.add(rows(words, ids), rows(positions, position_ids))
    sum = segments and compute.add(sum, rows(segments, segment_ids)) or sum
    check(list.equal(list.part(sum.shape, 1, sum.rank - 1), ids.shape), "its ids differ in shape")
    return normalize.layer(sum, 3, node.epsilon, gamma, beta), lengths_of(mask, ids.shape[1]), sum
  end
)

return ops
