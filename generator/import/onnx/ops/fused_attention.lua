-- ONNX Runtime's operators for attention, as its CPU kernels compute them.
local Value = require("onnx.value")
local attend = require("onnx.attend")
local check = require("common.check")
local compute = require("onnx.compute")
local heads = require("onnx.heads")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local product = require("onnx.product")
local remembered = require("onnx.remembered")
local rotary = require("onnx.rotary")

local define, among, INT = operator.define, operator.among, operator.INT
local ops = {}

---@param mask onnx.Value Lengths; ends and then starts; or flags for each key, or each pair.
---@return onnx.Value # Broadcasts to the scores.
local function unpadded(mask, batch, keys)
  if mask.rank == 2 or mask.rank == 3 then
    local rows = mask.rank == 3 and mask.shape[2] or 1
    local shape = { mask.shape[1], 1, rows, mask.shape[mask.rank] }
    return compute.binary("greater", mask, 0):reshape(shape)
  end
  local has_starts = mask.count == 2 * batch
  local known = mask.rank == 1 and (mask.count == batch or has_starts)
  check(known, "a mask of the shape %s is not supported", list.text(mask.shape))
  local function compared(op, start)
    local bounds = compute.cast(move.part(mask, 1, start, batch), "int"):along(1, 4)
    return compute.binary(op, heads.positions(keys, 0, 4, 4), bounds)
  end
  local early = compared("less", 0)
  return has_starts and compute.binary("logical_and", early, compared("greater_equal", batch))
    or early
end

local padding_bias = remembered(
  function(mask, batch, keys, fill)
    return compute.select(unpadded(mask, batch, keys), 0, Value.filled("float", {}, fill))
  end
)

---@param given onnx.Attending|table Without what the node and the masks say.
local function padded_attention(node, given, mask, bias)
  local batch, keys = given.q.shape[1], given.k.shape[3]
  given.masks, given.scale = { bias }, node.scale ~= 0 and node.scale or nil
  given.masks[#given.masks + 1] = mask and padding_bias(mask, batch, keys, node.mask_filter_value)
  if node.unidirectional ~= 0 then
    check(given.first + given.q.shape[3] == keys, "unidirectional needs a new key for each query")
    given.ahead = 0
  end
  return heads.merged(attend(given))
end

local function projections(node, x, weights, bias)
  check(weights.rank == 2, "the weights must be a matrix")
  local sizes = node.qkv_hidden_sizes or list.make(3, weights.shape[2] // 3)
  check(#sizes == 3, "qkv_hidden_sizes must be three numbers")
  local biases = bias and heads.unpacked(bias, sizes)
  -- A quantised node has made its own product.
  return list.map(heads.unpacked(node.projected or weights, sizes), function(part, i)
    local projected = node.projected and part or product.matmul(x, part)
    projected = biases and product.biased(projected, biases[i], true) or projected
    return heads.split(projected, node.num_heads)
  end)
end

ops["com.microsoft.Attention"] = define(
  [[x:real weights:same bias:same? mask_index:index? past:same? attention_bias:same?
  past_sequence_length:refused?]],
  {
    do_rotary = among(0),
    mask_filter_value = -10000.0,
    num_heads = INT,
    past_present_share_buffer = among(0),
    qkv_hidden_sizes = operator.INTS,
    rotary_embedding_dim = 0,
    scale = 0.0,
    unidirectional = 0,
  },
  function(node, x, weights, bias, mask, past, scores_bias)
    local q, k, v = table.unpack(projections(node, x, weights, bias))
    check(not past or past.rank == 5 and past.shape[1] == 2, "the past must be keys and values")
    local function half(i)
      return past and move.part(past, 1, i, 1):reshape(list.part(past.shape, 2))
    end
    local given = { q = q }
    given.k, given.v, given.first = heads.after_past(k, v, half(0), half(1))
    local present = node.wanted[2] and move.concat({ given.k:raised(5), given.v:raised(5) }, 1)
    return padded_attention(node, given, mask, scores_bias), present
  end
)

---@param packed onnx.Value [batch, length, heads, parts, size]
---@return onnx.Value ... Each is [batch, length, heads * size].
local function unpacked(packed, parts)
  local batch, length, count, found, size = table.unpack(packed.shape)
  check(packed.rank == 5 and found == parts, "%s is not %d packed", list.text(packed.shape), parts)
  return table.unpack(list.make(parts, function(i)
    return move.part(packed, 4, i - 1, 1):reshape({ batch, length, count * size })
  end))
end

ops["com.microsoft.MultiHeadAttention"] = define(
  [[query:real key:same? value:same? bias:same? key_padding_mask:index? attention_bias:same?
  past_key:same? past_value:same? past_sequence_length:refused? cache_indirection:refused?]],
  { mask_filter_value = -10000.0, num_heads = INT, scale = 0.0, unidirectional = 0 },
  function(node, q, k, v, bias, mask, scores_bias, past_k, past_v)
    if not k then
      q, k, v = unpacked(q, 3)
    elseif not v then
      k, v = unpacked(k, 2)
    end
    check(q.rank == 3 and k.rank == v.rank and k.rank >= 3, "the query, key and value do not fit")
    local width = q.shape[3]
    local biases = bias and heads.unpacked(bias, { width, width, bias.count - 2 * width })
    -- Keys and values that come as heads have had their bias.
    local function as_heads(x, i)
      if x.rank == 4 then return x end
      local alone = node.alone[i] and x == node.inputs[i]
      return heads.split(biases and product.biased(x, biases[i], alone) or x, node.num_heads)
    end
    local given = { q = as_heads(q, 1) }
    given.k, given.v, given.first = heads.after_past(as_heads(k, 2), as_heads(v, 3), past_k, past_v)
    return padded_attention(node, given, mask, scores_bias), given.k, given.v
  end
)

ops["com.microsoft.RotaryEmbedding"] = define(
  "x:real position_ids:index cos_cache:same sin_cache:same",
  {
    interleaved = 0,
    is_packed_batching = among(0),
    num_heads = 0,
    rotary_embedding_dim = 0,
    scale = among(1.0),
  },
  function(node, x, positions, cos, sin)
    check((x.rank == 3 or x.rank == 4) and cos.rank == 2 and cos.count ~= 0, "its ranks do not fit")
    if node.num_heads == 0 then node.num_heads = x.shape[3] // (2 * cos.shape[2]) end
    if positions.rank < 2 then positions = rotary.counted_from(positions, x.shape[x.rank - 1]) end
    return rotary.embedding(node, x, cos, sin, positions)
  end
)

return ops
