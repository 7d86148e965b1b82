-- Moves elements of values. Constants are folded; anything else becomes a step, in the layout that
-- its operand has already.
local Array = require("onnx.array")
local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local formula = require("onnx.formula")
local list = require("onnx.list")
local progression = require("onnx.progression")

local M = {}

---@return onnx.Count # Where a cut of an axis of that length stops, as the op counts.
local function end_of(start, size, step, length)
  if list.varies({ start, size, length }) then
    return start + size * step - (step < 0 and length or 0)
  end
  local after = start + (size - 1) * step + (step > 0 and 1 or -1)
  return after < 0 and -length - 1 or after
end

---@return onnx.Value # Without what lies past the cuts at every size.
local function cropped(constant, cuts)
  local array = constant.array
  for axis, cut in pairs(cuts) do
    local step = cut.step or 1
    local most = step > 0 and Size.most(cut.start + cut.size * step)
    if most and most < array.shape[axis] then array = array:slice(axis, 0, most) end
  end
  if array == constant.array then return constant end
  local result = Value.constant(array)
  result.label = constant.label
  return result
end

---@alias onnx.Cut {start: onnx.Count, size: onnx.Count, step: integer?}

---@param cuts table<integer, onnx.Cut> By axis.
---@return onnx.Value
local function sliced(x, cuts)
  local shape, starts, ends, steps, cut_axes = {}, {}, {}, {}, {}
  for place, axis in ipairs(x.order) do
    local cut = cuts[axis] or { start = 0, size = x.shape[axis] }
    local step = Size.most(cut.size) > 1 and cut.step or 1
    shape[axis], starts[place], steps[place] = cut.size, cut.start, step
    ends[place] = end_of(cut.start, cut.size, step, x.shape[axis])
    if step ~= 1 or cut.size ~= x.shape[axis] then table.insert(cut_axes, axis) end
  end
  if #cut_axes == 0 then return x end
  if x.uniform then return Value.spread(x.uniform, shape) end
  local strided = not list.equal(steps, list.make(x.rank, 1))
  local with = { starts = starts, ends = ends, steps = strided and steps or nil }
  local result, axis = x:through("slice", with, shape), cut_axes[1]
  if #cut_axes == 1 and not strided then
    result.cut = { from = x, axis = axis, start = cuts[axis].start }
  end
  return result
end

---Cuts a constant at once, on each axis whose cut is fixed.
---@param cuts table<integer, onnx.Cut> By axis.
---@return onnx.Value
function M.slice(x, cuts)
  if not x.array then return sliced(x, cuts) end
  local array, left = x.array, {}
  for axis, cut in pairs(cuts) do
    local step = Size.most(cut.size) > 1 and cut.step or 1
    if list.varies({ cut.start, cut.size }) then
      left[axis] = cut
    elseif step ~= 1 or cut.size ~= x.shape[axis] then
      array = array:slice(axis, cut.start, cut.size, step)
    end
  end
  x = array == x.array and x or Value.constant(array)
  local axis, cut = next(left)
  if not (axis and cut) then return x end
  local start, step = progression.find(x)
  if not start or next(left, axis) or x.shape[axis] ~= x.count then
    return sliced(cropped(x, left), left)
  end
  local line = progression.make(x.type, start + cut.start * step, cut.size, step * (cut.step or 1))
  return line:along(axis, x.rank)
end

---@return onnx.Value # `size` items of one axis.
function M.part(x, axis, start, size)
  local cut = { start = start, size = size }
  return M.slice(x, { [axis] = cut })
end

local CONCAT_ARGUMENTS = list.words("a b c d e f g h")

---A value can lie in only one join. So one that goes on from an earlier one, as each layer of a
---DenseNet does, takes that for its first part.
---@param parts onnx.Value[]
---@return onnx.Value[]
local function after_earlier_join(parts, axis)
  local joins = parts[1].joins or {}
  for i = #joins, 1, -1 do
    local earlier = joins[i]
    local continues = earlier.axis == axis
      and #earlier.parts <= #parts
      and list.equal(earlier.parts, list.part(parts, 1, #earlier.parts))
    if continues then return list.join({ earlier.result }, list.part(parts, #earlier.parts + 1)) end
  end
  return parts
end

---Neighbours that were cut from one value are one part. If that is all of the value, as in YOLO's
---blocks, its producer can write it into the join.
---@param parts onnx.Value[]
---@return onnx.Value[]
local function mended(parts, axis)
  local result = {}
  for _, part in ipairs(parts) do
    local last = result[#result]
    local a, b = last and last.cut or {}, part.cut or {}
    local along = a.axis == axis and b.axis == axis
    if along and a.from == b.from and a.start + last.shape[axis] == b.start then
      result[#result] = M.part(a.from, axis, a.start, last.shape[axis] + part.shape[axis])
    else
      table.insert(result, part)
    end
  end
  return result
end

---@param parts onnx.Value[]
---@return onnx.Value
function M.concat(parts, axis)
  local shape, lead = list.with(parts[1].shape, axis, 0), nil
  for _, part in ipairs(parts) do
    local fits = part.rank == #shape and list.equal(list.with(part.shape, axis, shape[axis]), shape)
    check(fits, "cannot join %s and %s", list.text(parts[1].shape), list.text(part.shape))
    shape[axis] = shape[axis] + part.shape[axis]
    local larger = not lead or Size.most(part.count) >= Size.most(lead.count)
    if part.tensor and larger then lead = part end
  end
  if not lead then
    local arrays = list.map(parts, function(part) return part.array end)
    return Value.constant(Array.concat(arrays, axis, shape))
  end
  parts = list.filter(parts, function(part) return part.count ~= 0 end)
  if #parts == 0 then return Value.filled(lead.type, shape, 0) end
  local given = parts
  parts = mended(after_earlier_join(parts, axis), axis)
  if #parts == 1 then return parts[1] end
  local most = #CONCAT_ARGUMENTS
  if #parts > most then
    local groups = list.make(
      (#parts + most - 1) // most,
      function(i)
        return M.concat(list.part(parts, (i - 1) * most + 1, math.min(i * most, #parts)), axis)
      end
    )
    return M.concat(groups, axis)
  end
  local with = { axis = lead:place(axis) } ---@type table<string, any>
  for i, part in ipairs(parts) do
    with[CONCAT_ARGUMENTS[i]] = part:laid(lead.order)
  end
  local result = Value.step("concat", with, lead.type, shape, lead.order)
  given[1].joins = given[1].joins or {}
  table.insert(given[1].joins, { axis = axis, parts = given, result = result })
  return result
end

---@param shape integer[] One that the value broadcasts to.
---@return onnx.Value
function M.expand(x, shape)
  if list.count(shape) == x.count then return x:reshape(shape) end
  if x.array and not list.varies(shape) then return Value.constant(x.array:expand(shape)) end
  local scalar = x.uniform or x.array and x.count == 1 and x.array:reshape({})
  if scalar then return Value.spread(scalar, shape) end
  x = x:raised(#shape)
  return x:through("expand", { shape = list.pick(shape, x.order) }, shape)
end

---@param indices number[]
---@return integer[] # Counted from the start.
function M.checked_indices(indices, size)
  return list.map(indices, function(index)
    check(
      index >= -size and index < size,
      "the index %s is outside an axis of size %s",
      index,
      size
    )
    return index < 0 and index + size or index
  end)
end

---@param indices integer[] From 0.
---@return onnx.Value # Those items of one axis.
function M.take(x, axis, indices)
  local step = #indices > 1 and indices[2] - indices[1] or 1
  local even = list.all(indices, function(index, i) return index == indices[1] + (i - 1) * step end)
  if even and step ~= 0 and not Size.is(step) then
    return M.slice(x, { [axis] = { start = indices[1] or 0, size = #indices, step = step } })
  end
  if x.array then return Value.constant(x.array:take(axis, indices)) end
  -- Those that were counted from the end of an axis that varies are so again.
  indices = list.map(indices, function(at) return Size.is(at) and at - x.shape[axis] or at end)
  local with = { indices = Value.of("int", { #indices }, indices):laid(), axis = x:place(axis) }
  return x:through("gather", with, list.with(x.shape, axis, #indices))
end

---@param indices onnx.Value No constant.
---@return onnx.Cut? # If they are known to be one, of an axis of that length.
local function as_cut(indices, length)
  local start, step = progression.find(indices)
  if not start and Size.is(indices.count) and formula.counts(indices) then
    start, step = 0, 1
  end
  local inside = start
    and step > 0
    and Size.at_most(0, start)
    and Size.at_most(start + (indices.count - 1) * step + 1, length)
  return inside and { start = start, size = indices.count, step = step } or nil
end

---@param indices onnx.Value
---@return onnx.Value
function M.gather(x, axis, indices)
  local shape =
    list.join(list.part(x.shape, 1, axis - 1), indices.shape, list.part(x.shape, axis + 1))
  if indices.array then
    return M.take(x, axis, M.checked_indices(indices:numbers(), x.shape[axis])):reshape(shape)
  end
  check(x.shape[axis] ~= 0, "cannot gather from an empty axis")
  if indices.uniform and indices.count ~= 0 and x.rank + indices.rank <= Tensor.MAX_RANK + 1 then
    local one = Value.constant(indices.uniform):raised(indices.rank)
    return M.expand(M.gather(x, axis, one), shape)
  end
  local cut = as_cut(indices, x.shape[axis])
  if cut then return M.slice(x, { [axis] = cut }):reshape(shape) end
  local with = { src = x:laid(), indices = indices:laid(), axis = axis - 1 }
  return Value.stored(Tensor.computed("gather", with, x.type, shape), shape)
end

---@param indices onnx.Value Of the same rank.
---@return onnx.Value
function M.gather_elements(x, axis, indices)
  local fits = indices.rank == x.rank
    and list.all(indices.shape, function(size, i) return i == axis or size <= x.shape[i] end)
  check(fits, "the indices %s do not fit the data %s", list.text(indices.shape), list.text(x.shape))
  if indices.array then M.checked_indices(indices:numbers(), x.shape[axis]) end
  local line = indices.tensor and list.equal(indices.shape, list.with(x.shape, axis, indices.count))
  local cut = line and as_cut(indices, x.shape[axis])
  if cut then return M.slice(x, { [axis] = cut }) end
  local with = { indices = indices:laid(x.order), axis = x:place(axis) }
  return x:through("gather_elements", with, indices.shape)
end

---@return onnx.Value # 0, 1, 2 and so on, along one axis of the rank.
function M.counting(type, size, axis, rank)
  if Size.is(size) then return progression.make(type, 0, size, 1):along(axis, rank) end
  return Value.constant(Array.generate(type, { size }, function(i) return i end)):along(axis, rank)
end

return M
