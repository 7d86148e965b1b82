-- Rotary position embeddings.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local heads = require("onnx.heads")
local list = require("onnx.list")
local move = require("onnx.move")
local remembered = require("onnx.remembered")

local M = {}

---@param cache onnx.Value [positions, pairs]; or without `positions`, [batch, length, pairs].
---@param positions? onnx.Value [batch, length]
---@return onnx.Value # [batch, 1, length, 2 * pairs]: a factor for each member of each pair.
local factors = remembered(function(cache, positions, interleaved, first_sign)
  local fits = positions and positions.rank == 2 and cache.rank == 2
    or not positions and cache.rank == 3
  check(fits, "the cache %s does not fit the positions", list.text(cache.shape))
  local rows = positions and move.gather(cache, 1, positions) or cache
  local batch, length, count = table.unpack(rows.shape)
  local axis = interleaved and 4 or 3
  rows = rows:reshape(interleaved and { batch, length, count, 1 } or { batch, length, 1, count })
  local signs = Value.of(cache.type, { 2 }, { first_sign, 1 }):along(axis, 4)
  return compute.mul(rows, signs):reshape({ batch, 1, length, 2 * count })
end)

---@param first onnx.Value One position.
---@return onnx.Value # [1, length]: that and those after it.
M.counted_from = remembered(function(first, length)
  return heads.positions(length, compute.cast(first, "int"):reshape({ 1, 1 }), 2, 2)
end)

---@return onnx.Value # With the members of each pair exchanged.
local function partners(x, interleaved)
  local count = x.shape[4] // 2
  local members = interleaved and { count, 2 } or { 2, count }
  local paired = x:reshape(list.join(list.part(x.shape, 1, 3), members))
  local reversed = { [interleaved and 5 or 4] = { start = 1, size = 2, step = -1 } }
  return move.slice(paired, reversed):reshape(x.shape)
end

---Turns as many pairs of each head as the caches have, and leaves the rest.
---@param x onnx.Value [batch, heads, length, size]
---@param positions? onnx.Value
---@param interleaved boolean A pair is two neighbours, and not an element of each half.
---@return onnx.Value
function M.rotated(x, cosines, sines, positions, interleaved)
  check(list.equal(cosines.shape, sines.shape), "the two caches differ in shape")
  local cos = factors(cosines, positions, interleaved, 1)
  local sin = factors(sines, positions, interleaved, -1)
  local size, turned = x.shape[4], cos.shape[4]
  local shape = list.with(x.shape, 4, turned)
  local fits = turned ~= 0
    and turned <= size
    and list.equal(list.broadcast(cos.shape, shape), shape)
  check(fits, "the angles %s do not fit the heads %s", list.text(cos.shape), list.text(x.shape))
  local front = move.part(x, 4, 0, turned)
  local crossed = compute.mul(partners(front, interleaved), sin)
  local result = compute.add(compute.mul(front, cos), crossed)
  if turned == size then return result end
  return move.concat({ result, move.part(x, 4, turned, size - turned) }, 4)
end

---A RotaryEmbedding of either domain.
---@param node onnx.Node
---@param x onnx.Value As heads, or as [batch, length, heads * size].
---@return onnx.Value
function M.embedding(node, x, cosines, sines, positions)
  local parted = x.rank == 4 and x or heads.split(x, node.num_heads)
  local turned = node.rotary_embedding_dim ~= 0 and node.rotary_embedding_dim or parted.shape[4]
  local fits = 2 * (cosines.shape[cosines.rank] or 0) == turned
  check(fits, "the cache %s is not for %s channels", list.text(cosines.shape), turned)
  local y = M.rotated(parted, cosines, sines, positions, node.interleaved ~= 0)
  return x.rank == 4 and y or heads.merged(y)
end

return M
