-- Attention that a model has as one operator: a step of std/attention where that can serve, and
-- otherwise two products with a softmax between.
local Size = require("onnx.size")
local Value = require("onnx.value")
local attention = require("onnx.attention")
local check = require("common.check")
local compute = require("onnx.compute")
local heads = require("onnx.heads")
local list = require("onnx.list")
local masks = require("onnx.masks")
local move = require("onnx.move")
local product = require("onnx.product")
local remembered = require("onnx.remembered")

---@class onnx.Attending
---@field q onnx.Value [batch, heads, queries, size]
---@field k onnx.Value [batch, groups, keys, size]
---@field v onnx.Value
---@field scale? number By default, 1 / sqrt(size).
---@field softcap? number 0 for none.
---@field masks onnx.Value[] Each is added to the scores, or hides the keys where it is false.
---@field first onnx.Count|onnx.Value The first query's place among the keys, or each item's.
---@field behind? integer How many keys before its own place a query sees. By default, all.
---@field ahead? integer
---@field sink? onnx.Value For each head, the score of a further key whose value is zero.
---@field stage? integer Also give the scores when scaled (0), capped (1), masked (2) or normal (3).

local FAR = 1 << 30

---@return onnx.Value # Which keys each query sees.
local window = remembered(function(queries, keys, first, behind, ahead)
  local own, key = heads.positions(queries, first, 3, 4), heads.positions(keys, 0, 4, 4)
  local distance = compute.sub(key, own)
  local near = ahead and compute.binary("less_equal", distance, math.min(ahead, FAR))
  local recent = behind and compute.binary("greater_equal", distance, -math.min(behind, FAR))
  return near and recent and compute.binary("logical_and", near, recent) or near or recent
end)

---@param given onnx.Attending
---@return onnx.Value[] # Its masks, with one for its window.
local function all_masks(given)
  if not (given.behind or given.ahead) then return given.masks end
  local queries, keys = given.q.shape[3], given.k.shape[3]
  return list.join(given.masks, { window(queries, keys, given.first, given.behind, given.ahead) })
end

---@param given onnx.Attending
local function in_one_step(given, scale)
  local q, k, v = given.q, given.k, given.v
  local causal = given.ahead == 0 and not given.behind and getmetatable(given.first) ~= Value
  local batch = list.part(q.shape, 1, 2)
  local changes = list.map(causal and given.masks or all_masks(given), function(mask)
    if mask.type ~= "bool" then return { batch = batch, bias = mask } end
    return { batch = batch, keep = mask, fill = -math.huge }
  end)
  local with = assert(masks.arguments(changes, batch, { q.shape[3], k.shape[3] }))
  with.q, with.k, with.v, with.scale = q:laid(), k:laid(), v:laid(), scale
  if causal then
    with.causal, with.position = true, Size.min(given.first, with.position or given.first)
  end
  return Value.step("attention", with, q.type, list.with(q.shape, 4, v.shape[4]))
end

---@param x onnx.Value [batch, heads, rows, inner]
---@param matrices onnx.Value [batch, groups, inner, columns]
local function by_groups(x, matrices)
  local batch, count, rows, inner = table.unpack(x.shape)
  local groups = matrices.shape[2]
  local grouped = x:reshape({ batch, groups, count // groups * rows, inner })
  return product.matmul(grouped, matrices):reshape(list.with(x.shape, 4, matrices.shape[4]))
end

---@param sink? onnx.Value
local function normal(scores, sink)
  if not sink then return compute.softmax("softmax", scores, 4) end
  local column = move.expand(sink:along(2, 4), list.with(scores.shape, 4, 1))
  return move.part(normal(move.concat({ scores, column }, 4)), 4, 0, scores.shape[4])
end

---@param given onnx.Attending
local function spelt_out(given, scale, cap)
  local scaled = by_groups(compute.mul(given.q, scale), given.k:transpose({ 1, 2, 4, 3 }))
  local capped = cap and compute.mul(compute.unary("tanh", compute.div(scaled, cap)), cap) or scaled
  local masked = capped
  for _, mask in ipairs(all_masks(given)) do
    masked = mask.type == "bool" and compute.select(mask, masked, -math.huge)
      or compute.add(masked, mask)
  end
  local weights = normal(masked, given.sink)
  if masked ~= capped then -- A query that sees no key gives zeros.
    weights = compute.select(compute.unary("is_nan", weights, nil, "bool"), 0, weights)
  end
  local stages = { [0] = scaled, capped, masked, weights }
  return by_groups(weights, given.v), stages[given.stage]
end

---@param given onnx.Attending
local function check_shapes(given)
  local q, k, v = given.q, given.k, given.v
  local fits = list.all({ q, k, v }, function(x) return x.rank == 4 and x.count ~= 0 end)
    and list.equal(list.part(k.shape, 1, 3), list.part(v.shape, 1, 3))
    and q.shape[1] == k.shape[1]
    and q.shape[2] % k.shape[2] == 0
    and q.shape[4] == k.shape[4]
  local shapes = list.map({ q, k, v }, function(x) return list.text(x.shape) end)
  check(fits, "the queries %s, keys %s and values %s do not fit", table.unpack(shapes))
  local scores = list.with(q.shape, 4, k.shape[3])
  for _, mask in ipairs(given.masks) do
    fits = list.equal(list.broadcast(mask.shape, scores), scores)
    check(fits, "the mask %s does not fit the scores %s", list.text(mask.shape), list.text(scores))
  end
end

---@param given onnx.Attending
---@return onnx.Value result [batch, heads, queries, size]
---@return onnx.Value? scores
return function(given)
  check_shapes(given)
  local size = given.q.shape[4]
  local scale, cap = given.scale or size ^ -0.5, (given.softcap or 0) > 0 and given.softcap
  local narrow = size <= attention.MAX_HEAD and given.v.shape[4] <= attention.MAX_HEAD
  if narrow and scale > 0 and not (cap or given.sink or given.stage) then
    return in_one_step(given, scale)
  end
  return spelt_out(given, scale, cap)
end
