-- The standard operators for attention, its positions and its caches.
local attend = require("onnx.attend")
local check = require("common.check")
local compute = require("onnx.compute")
local heads = require("onnx.heads")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local rotary = require("onnx.rotary")

local define, INT = operator.define, operator.INT
local ops = {}

local function window_size(size)
  check(size >= -1, "a window's size must be -1 or more")
  return size >= 0 and size or nil
end

-- A softmax is always in float, whatever `softmax_precision` says.
local ATTENTION = {
  is_causal = 0,
  kv_num_heads = INT,
  left_window_size = -1,
  q_num_heads = INT,
  qk_matmul_output_mode = operator.among(0, list.positions({ 0, 1, 2, 3 })),
  right_window_size = -1,
  scale = operator.FLOAT,
  softcap = 0.0,
  softmax_precision = INT,
}
ops.Attention = define(
  "q:real k:same v:same mask:any? past_key:same? past_value:same? nonpad_kv_seqlen:index?",
  ATTENTION,
  function(node, q, k, v, mask, past_k, past_v, lengths)
    local flat = q.rank == 3
    if flat then
      q = heads.split(q, node.q_num_heads)
      k, v = heads.split(k, node.kv_num_heads), heads.split(v, node.kv_num_heads)
    end
    check(q.rank == 4 and k.rank == 4 and v.rank == 4, "q, k and v must all have 3 or 4 axes")
    local given = { q = q, masks = {}, scale = node.scale, softcap = node.softcap }
    given.k, given.v, given.first = heads.after_past(k, v, past_k, past_v)
    local keys = given.k.shape[3]
    if mask then
      mask = mask.type == "bool" and mask or compute.cast(mask, q.type)
      given.masks[1] = node.opset >= 24 and heads.lengthened(mask, keys) or mask
    end
    if lengths then
      check(not past_k, "nonpad_kv_seqlen does not go with a past")
      lengths = heads.for_each_item(lengths, q.shape[1], "nonpad_kv_seqlen", 4)
      table.insert(given.masks, compute.binary("less", heads.positions(keys, 0, 4, 4), lengths))
      given.first = compute.sub(lengths, q.shape[3])
    end
    given.behind = window_size(node.left_window_size)
    given.ahead = window_size(node.right_window_size)
    if node.is_causal ~= 0 then given.ahead = 0 end
    given.stage = node.wanted[4] and node.qk_matmul_output_mode or nil
    local y, scores = attend(given)
    return flat and heads.merged(y) or y, given.k, given.v, scores
  end
)

ops.RotaryEmbedding = define(
  "x:real cos_cache:same sin_cache:same position_ids:index?",
  { interleaved = 0, num_heads = INT, rotary_embedding_dim = 0 },
  rotary.embedding
)

local SCATTER = { axis = -2, mode = operator.among("linear", list.set("linear circular")) }
ops.TensorScatter = define(
  "cache:any update:same write_indices:index?",
  SCATTER,
  function(node, cache, update, starts)
    local axis = list.axis(node.axis, cache.rank)
    check(axis > 1, "the axis must not be the batch")
    local both, length = move.concat({ cache, update }, axis), cache.shape[axis]
    if update.count == 0 then return cache end
    check(update.shape[axis] <= length, "the update is longer than the cache")
    local old = heads.positions(length, 0, 3, 3)
    local first = starts and heads.for_each_item(starts, cache.shape[1], "write_indices", 3)
    local new = compute.sub(old, first or 0)
    if node.mode == "circular" then new = compute.binary("mod", new, length) end
    local later = compute.binary("less", new, update.shape[axis])
    local written = compute.binary("logical_and", compute.binary("greater_equal", new, 0), later)
    return heads.picked(both, axis, compute.select(written, compute.add(new, length), old))
  end
)

return ops
