-- Attention's operands as [batch, heads, length, size], and the caches that hold them.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")

local M = {}

local SWAP = { 1, 3, 2, 4 }

---@param x onnx.Value [batch, length, heads * size]
---@param count? integer
---@return onnx.Value
function M.split(x, count)
  check(x.rank == 3, "%s is not [batch, length, channels]", list.text(x.shape))
  local batch, length, channels = table.unpack(x.shape)
  local fits = count and count > 0 and channels % count == 0
  check(fits, "the number of heads must be given, and divide %s", channels)
  return x:reshape({ batch, length, count, channels // count }):transpose(SWAP)
end

---@param x onnx.Value
---@return onnx.Value # [batch, length, heads * size]
function M.merged(x)
  local batch, count, length, size = table.unpack(x.shape)
  return x:transpose(SWAP):reshape({ batch, length, count * size })
end

---@param x onnx.Value
---@param sizes integer[]
---@return onnx.Value[] # The parts of its last axis.
function M.unpacked(x, sizes)
  local start, whole = 0, x.shape[x.rank] or 0
  local parts = list.map(sizes, function(size)
    check(size > 0 and size <= whole - start, "%s does not hold its parts", list.text(x.shape))
    start = start + size
    return move.part(x, x.rank, start - size, size)
  end)
  check(start == whole, "%s holds more than its parts", list.text(x.shape))
  return parts
end

---@param past_k? onnx.Value
---@param past_v? onnx.Value
---@return onnx.Value k With the past before it.
---@return onnx.Value v
---@return onnx.Count length The past's.
function M.after_past(k, v, past_k, past_v)
  check(not past_k == not past_v, "past keys and past values go together")
  if not (past_k and past_v) then return k, v, 0 end
  check(past_k.rank == 4, "the past must have four axes")
  return move.concat({ past_k, k }, 3), move.concat({ past_v, v }, 3), past_k.shape[3]
end

---@param numbers onnx.Value
---@return onnx.Value # As ints along the first axis of the rank.
function M.for_each_item(numbers, batch, name, rank)
  check(numbers.count == batch, "%s needs one number for each item of the batch", name)
  return compute.cast(numbers, "int"):along(1, rank)
end

---@param count onnx.Count
---@param first onnx.Count|onnx.Value Of ints, with the given rank.
---@return onnx.Value # `first`, and the ints after it, along one axis.
function M.positions(count, first, axis, rank)
  local steps = move.counting("int", count, axis, rank)
  return first == 0 and steps or compute.add(steps, first)
end

---Each item of the batch picks its own entries of one axis.
---@param x onnx.Value
---@param picks onnx.Value Ints, as [batch or 1, 1, entries].
---@return onnx.Value
function M.picked(x, axis, picks)
  local batch, size = x.shape[1], x.shape[axis]
  local groups = list.count(list.part(x.shape, 2, axis - 1))
  local group = move.counting("int", batch * groups, 1, 1):reshape({ batch, groups, 1 })
  local rows = x:reshape({ batch * groups * size, list.count(list.part(x.shape, axis + 1)) })
  local picked = move.gather(rows, 1, compute.add(compute.mul(group, size), picks))
  return picked:reshape(list.with(x.shape, axis, picks.shape[3]))
end

---@param mask onnx.Value Of bools, or to be added.
---@param keys onnx.Count
---@return onnx.Value # Hides the keys that are past its end.
function M.lengthened(mask, keys)
  local length = mask.shape[mask.rank] or keys
  if length == keys then return mask end
  check(length <= keys, "the mask %s is longer than the keys", list.text(mask.shape))
  local hidden = Value.filled(mask.type, {}, mask.type == "bool" and 0 or -math.huge)
  local rest = move.expand(hidden, list.with(mask.shape, mask.rank, keys - length))
  return move.concat({ mask, rest }, mask.rank)
end

return M
