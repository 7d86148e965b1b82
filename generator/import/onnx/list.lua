-- Lists, and shapes as lists of sizes. Axes count from 1 here, and from 0 in ONNX and in specs.
local Size = require("onnx.size")
local check = require("common.check")

local M = {}

---@param count integer
---@param item any A value to repeat, or a function of the position.
---@return any[]
function M.make(count, item)
  local result = {}
  for i = 1, count do
    if type(item) == "function" then
      result[i] = item(i)
    else
      result[i] = item
    end
  end
  return result
end

---@param list any[]
---@param change fun(item: any, position: integer): any
---@return any[]
function M.map(list, change)
  return M.make(#list, function(i) return change(list[i], i) end)
end

---@param list any[]
---@param keep fun(item: any, position: integer): any
---@return any[]
function M.filter(list, keep)
  local result = {}
  for i, item in ipairs(list) do
    if keep(item, i) then result[#result + 1] = item end
  end
  return result
end

---@param list any[]
---@param test fun(item: any, position: integer): any
---@return boolean
function M.all(list, test) return #M.filter(list, test) == #list end

---@return integer[] # `first` to `last`, both included.
function M.range(first, last)
  return M.make(last - first + 1, function(i) return first + i - 1 end)
end

---@return any[] # The items from `first` to `last`, or to the end.
function M.part(list, first, last) return table.move(list, first, last or #list, 1, {}) end

---@return any[] # A copy with one item replaced.
function M.with(list, position, item)
  local result = M.part(list, 1)
  result[position] = item
  return result
end

---@param ... any[]
---@return any[]
function M.join(...)
  local result = {}
  for _, list in ipairs({ ... }) do
    table.move(list, 1, #list, #result + 1, result)
  end
  return result
end

---@return any[] # The items at the given positions.
function M.pick(list, positions)
  return M.map(positions, function(position) return list[position] end)
end

---@return table<any, integer> # Each item's position. Of a permutation, that is its inverse.
function M.positions(list)
  local result = {}
  for i, item in ipairs(list) do
    result[item] = i
  end
  return result
end

---@return string[]
function M.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

---@return string[] # The parts of a text between spaces.
function M.words(text)
  local words = {}
  for word in text:gmatch("%S+") do
    words[#words + 1] = word
  end
  return words
end

---@return table<string, integer> # Has each word of the text as a key.
function M.set(text) return M.positions(M.words(text)) end

---@return boolean
function M.equal(a, b)
  return #a == #b and M.all(a, function(item, i) return item == b[i] end)
end

---@return string
function M.text(list) return "[" .. table.concat(M.map(list, tostring), ", ") .. "]" end

---@return boolean # Whether some item is a size that varies.
function M.varies(list)
  for _, item in ipairs(list) do
    if Size.is(item) then return true end
  end
  return false
end

---@param shape integer[]
---@return integer # The number of elements, which must fit a kernel's 32-bit index.
function M.count(shape)
  local count, nonzero = 1, 1
  for _, size in ipairs(shape) do
    local most = Size.most(size)
    if size < 0 or most > 0x7fffffff // nonzero then
      check(size >= 0, "the shape %s has a negative size", M.text(shape))
      check(false, "the shape %s is too large: the limit is 2^31 - 1 elements", M.text(shape))
    end
    count, nonzero = count * size, nonzero * math.max(most, 1)
  end
  return count
end

---@return integer[] # Those of a row-major tensor.
function M.strides(shape)
  return M.make(#shape, function(i) return M.count(M.part(shape, i + 1)) end)
end

---@return integer[] # The shape with leading ones, up to the rank.
function M.raised(shape, rank) return M.join(M.make(rank - #shape, 1), shape) end

---@return integer[]
function M.broadcast(a, b)
  local rank = math.max(#a, #b)
  local other = M.raised(b, rank)
  return M.map(M.raised(a, rank), function(size, i)
    if size == 1 then return other[i] end
    if other[i] == 1 or other[i] == size then return size end
    local reason = ("the shapes %s and %s do not broadcast"):format(M.text(a), M.text(b))
    local unequal = { size, other[i] }
    error(M.varies(unequal) and { reason = reason, options = {}, unequal = unequal } or reason, 0)
  end)
end

---@param axis integer As ONNX counts.
---@param rank integer
---@return integer
function M.axis(axis, rank)
  check(not Size.is(axis), "an axis must be fixed")
  check(axis >= -rank and axis < rank, "axis %d is outside rank %d", axis, rank)
  return axis % rank + 1
end

---@param axes integer[] As ONNX counts.
---@param rank integer
---@return integer[]
function M.axes(axes, rank)
  local result = M.map(axes, function(axis) return M.axis(axis, rank) end)
  local last = M.positions(result)
  local distinct = M.all(result, function(axis, i) return last[axis] == i end)
  check(distinct, "the axes %s repeat", M.text(axes))
  return result
end

---@return integer[] # The axes of the rank that are not among those given.
function M.other_axes(axes, rank)
  local given = M.positions(axes)
  return M.filter(M.range(1, rank), function(axis) return not given[axis] end)
end

---@return integer[] # The axes as a spec counts them.
function M.from_zero(axes)
  return M.map(axes, function(axis) return axis - 1 end)
end

---@return integer[] # The order of ONNX's axes (N, C, ...) that puts channels last.
function M.channels_last(rank) return M.join({ 1 }, M.range(3, rank), { 2 }) end

return M
