-- ONNX Runtime's GroupQueryAttention. Each item of the batch has its own number of cached keys.
local Size = require("onnx.size")
local Value = require("onnx.value")
local attend = require("onnx.attend")
local check = require("common.check")
local compute = require("onnx.compute")
local heads = require("onnx.heads")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local remembered = require("onnx.remembered")
local rotary = require("onnx.rotary")

local among, required = operator.among, operator.required

---@return onnx.Value[] # Queries, keys and values.
local function as_heads(node, q, k, v)
  local count, groups = required(node, "num_heads"), required(node, "kv_num_heads")
  check(not k == not v, "key and value go together")
  if not k then
    local valid = q.rank == 3 and math.min(count, groups) > 0 and math.max(count, groups) < 1 << 31
    local size = check(valid, "its heads do not fit") and q.shape[3] // (count + 2 * groups)
    q, k, v = table.unpack(heads.unpacked(q, { count * size, groups * size, groups * size }))
  end
  return { heads.split(q, count), heads.split(k, groups), heads.split(v, groups) }
end

---Where the new tokens go. A prompt that is shorter than the others is padded on the right.
---@param last onnx.Value Each item's last position.
---@param cached onnx.Count The length of the past's buffer.
---@param room onnx.Count That of the present's.
local places = remembered(function(last, batch, count, cached, room)
  local lengths = compute.add(heads.for_each_item(last, batch, "seqlens_k", 4), 1)
  local first = cached == 0 and 0 or compute.max(compute.sub(lengths, count), 0)
  local key = heads.positions(room, 0, 3, 4)
  local new = compute.sub(key, first)
  local picks = compute.select(compute.binary("less", new, 0), key, compute.add(new, cached))
  local tokens = heads.positions(count, first, 3, 4)
  return {
    first = first,
    tokens = tokens:reshape({ tokens.shape[1], count }),
    picks = compute.min(picks, cached + count - 1):reshape({ picks.shape[1], 1, room }),
    written = compute.binary("less", new, count),
    unpadded = compute.binary("less", heads.positions(room, 0, 4, 4), lengths),
  }
end)

---In a step that has no past, ONNX Runtime reads only the first of the given positions.
local given_positions = remembered(function(positions, total, count)
  check(positions.rank == 2 and positions.count ~= 0, "position_ids must have two axes")
  local first = move.part(move.part(positions, 1, 0, 1), 2, 0, 1)
  local is_prompt = compute.equal(total:reshape({}), count)
  local counted = rotary.counted_from(first, count)
  return compute.select(is_prompt, counted, compute.cast(positions, "int"))
end)

local INPUTS = [[query:real key:same? value:same? past_key:same? past_value:same? seqlens_k:index
  total_sequence_length:index cos_cache:same? sin_cache:same? position_ids:index?
  attention_bias:same? head_sink:same? k_scale:refused? v_scale:refused? q_norm_weight:refused?
  k_norm_weight:refused? query_seqlens:refused?]]
local ATTRIBUTES = {
  causal = 1,
  do_rotary = 0,
  k_quant_type = among("NONE"),
  kv_cache_bit_width = among(0),
  kv_num_heads = operator.INT,
  local_window_size = -1,
  num_heads = operator.INT,
  qk_norm_epsilon = 1e-6,
  qk_output = among(0),
  rotary_interleaved = 0,
  scale = 0.0,
  sliding_window_cache = among(0),
  smooth_softmax = -1,
  softcap = 0.0,
  v_quant_type = among("NONE"),
}

local function convert(node, q, k, v, past_k, past_v, last, total, cos, sin, positions, bias, sink)
  q, k, v = table.unpack(as_heads(node, q, k, v))
  local batch, count = q.shape[1], q.shape[3]
  check(k.shape[3] == count, "it needs a new key for each query")
  local cached = past_k and past_k.shape[3] or 0
  check(total.count == 1, "total_sequence_length must be one number")
  local known = (total.array or total.elements) and total:numbers()[1]
  local room = known and Size.max(known, cached) or cached + count
  check(not Size.at_most(room + 1, count), "total_sequence_length is less than the new tokens")
  local at = places(last, batch, count, cached, room)

  if node.do_rotary ~= 0 then
    check(cos and sin, "do_rotary needs cos_cache and sin_cache")
    local interleaved = node.rotary_interleaved ~= 0
    positions = positions and given_positions(positions, total, count) or at.tokens
    q = rotary.rotated(q, cos, sin, positions, interleaved)
    k = rotary.rotated(k, cos, sin, positions, interleaved)
  end
  k, v = heads.after_past(k, v, past_k, past_v)
  if cached ~= 0 or room ~= count then
    -- The rest of a buffer may hold anything, and a NaN would pass a weight of zero.
    k = compute.select(at.written, heads.picked(k, 3, at.picks), 0)
    v = compute.select(at.written, heads.picked(v, 3, at.picks), 0)
  end

  local given = { q = q, k = k, v = v, first = at.first, softcap = node.softcap }
  given.scale, given.masks = node.scale ~= 0 and node.scale or nil, {}
  if bias then table.insert(given.masks, heads.lengthened(bias, room)) end
  if node.causal == 0 then table.insert(given.masks, at.unpadded) end
  given.ahead = node.causal ~= 0 and 0 or nil
  given.behind = node.local_window_size >= 0 and node.local_window_size - 1 or nil
  check(not sink or list.equal(sink.shape, { q.shape[2] }), "it needs one head_sink for each head")
  given.sink = sink or node.smooth_softmax == 1 and Value.filled(q.type, { 1 }, 0) or nil
  return heads.merged(attend(given)), k, v
end

return { ["com.microsoft.GroupQueryAttention"] = operator.define(INPUTS, ATTRIBUTES, convert) }
