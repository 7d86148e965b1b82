-- Operators that pick or place elements by index.
local Array = require("onnx.array")
local Size = require("onnx.size")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local formula = require("onnx.formula")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local require_constant = require("onnx.require_constant")

local define = operator.define
local ops = {}

ops.Gather = define(
  "x:any indices:index",
  { axis = 0 },
  function(node, x, indices) return move.gather(x, list.axis(node.axis, x.rank), indices) end
)

ops.GatherElements = define("x:any indices:index", { axis = 0 }, function(node, x, indices)
  local axis = list.axis(node.axis, x.rank)
  return move.gather_elements(x, axis, indices)
end)

local OUTSIDE = 1 << 32 -- Past the end of any tensor.

---@param indices onnx.Value Its last axis holds positions in the first axes of `sizes`.
---@return onnx.Value # The row-major index of each. One that is out of range gives `OUTSIDE`.
local function flattened(indices, sizes)
  local depth = indices.shape[indices.rank]
  check(depth and depth >= 1 and depth <= #sizes, "the indices do not fit the data")
  local strides, flat = list.strides(list.part(sizes, 1, depth)), 0
  local inside ---@type onnx.Value?
  for i = 1, depth do
    local index = compute.cast(move.part(indices, indices.rank, i - 1, 1), "long")
    if index.array then
      move.checked_indices(index:numbers(), sizes[i])
    else
      local below = compute.binary("less", index, sizes[i])
      local above = compute.binary("greater_equal", index, -sizes[i])
      local here = compute.binary("logical_and", below, above)
      inside = inside and compute.binary("logical_and", inside, here) or here
    end
    flat = compute.add(compute.mul(compute.binary("mod", index, sizes[i]), strides[i]), flat)
  end
  local checked = inside and compute.select(inside, flat, OUTSIDE) or flat
  return checked:reshape(list.part(indices.shape, 1, indices.rank - 1))
end

---`x[rows, columns]`, with indices that count along axes that vary, only gives `x` more axes.
---@return onnx.Value? # Nil for other indices.
local function broadcast_by(x, indices)
  local outer, last = list.part(indices.shape, 1, indices.rank - 1), 0
  if not list.varies(outer) or indices.shape[indices.rank] ~= x.rank then return nil end
  local shape = list.make(#outer, 1)
  for i, size in ipairs(x.shape) do
    local index = move.part(indices, indices.rank, i - 1, 1)
    if size ~= 1 or formula.number(index) ~= 0 then
      local axis = formula.counted_axis(index)
      if not (axis and axis > last and outer[axis] == size) then return nil end
      shape[axis], last = size, axis
    end
  end
  return move.expand(x:reshape(shape), outer)
end

ops.GatherND = define("x:any indices:index", { batch_dims = 0 }, function(node, x, indices)
  local skipped = node.batch_dims
  check(skipped >= 0 and skipped < math.min(x.rank, indices.rank), "batch_dims is out of range")
  local broadcast = skipped == 0 and broadcast_by(x, indices)
  if broadcast then return broadcast end
  local batch = list.part(x.shape, 1, skipped)
  check(list.equal(batch, list.part(indices.shape, 1, skipped)), "the batch axes differ")
  local flat = flattened(indices, list.part(x.shape, skipped + 1))
  local last = skipped + indices.shape[indices.rank]
  local batches, rows = list.count(batch), list.count(list.part(x.shape, skipped + 1, last))
  local each = flat:reshape({ batches, list.count(list.part(flat.shape, skipped + 1)) })
  each = compute.add(each, compute.mul(move.counting("long", batches, 1, 2), rows))
  local rest = list.part(x.shape, last + 1)
  local picked = move.gather(x:reshape({ batches * rows, list.count(rest) }), 1, each)
  return picked:reshape(list.join(flat.shape, rest))
end)

local REDUCTIONS = { none = false, add = "add", mul = "mul", max = "max", min = "min" }

---Scatters by gathering, which constant indices allow.
---@param rows onnx.Value
---@param targets integer[] The row that each update goes to.
local function scattered(node, rows, targets, updates)
  local op = operator.choice(node, "reduction", REDUCTIONS)
  local count, width = table.unpack(rows.shape)
  updates = updates:reshape({ #targets, width })
  -- A row that is updated more than once takes a round for each time.
  local rounds, times = {}, {}
  for i, target in ipairs(targets) do
    times[target] = op and (times[target] or 0) + 1 or 1
    rounds[times[target]] = rounds[times[target]] or {}
    rounds[times[target]][target] = i - 1
  end
  for _, round in ipairs(rounds) do
    local function vector(type, element)
      return Value.constant(Array.generate(type, { count }, element))
    end
    local update = move.gather(updates, 1, vector("int", function(row) return round[row] or 0 end))
    local changed = vector("bool", function(row) return round[row] and 1 or 0 end):along(1, 2)
    rows = compute.select(changed, op and compute.binary(op, rows, update) or update, rows)
  end
  return rows
end

---@return onnx.Cut[]? # For the first axes of `x`, if the indices go once through one block of it.
local function block_of(x, indices)
  local outer, cuts, last = list.part(indices.shape, 1, indices.rank - 1), {}, 0
  for i = 1, indices.shape[indices.rank] do
    local start, axis = formula.counted_from(move.part(indices, indices.rank, i - 1, 1))
    if not start or axis and axis <= last then return nil end
    local size = axis and outer[axis] or 1
    if Size.at_most(start + size, 0) and start ~= 0 then start = start + x.shape[i] end
    if not (Size.at_most(0, start) and Size.at_most(start + size, x.shape[i])) then return nil end
    if axis then
      outer[axis], last = 1, axis
    end
    cuts[i] = { start = start, size = size }
  end
  return list.count(outer) == 1 and cuts or nil
end

---Assigns to a slice, by joining the updates to what lies around them.
---@param cuts onnx.Cut[]
local function assigned(node, x, cuts, axis, updates)
  if not cuts[axis] then
    local op = operator.choice(node, "reduction", REDUCTIONS)
    return op and compute.binary(op, x, updates:reshape(x.shape)) or updates:reshape(x.shape)
  end
  local start, stop = cuts[axis].start, cuts[axis].start + cuts[axis].size
  local parts = { assigned(node, move.slice(x, { [axis] = cuts[axis] }), cuts, axis + 1, updates) }
  if start ~= 0 then table.insert(parts, 1, move.part(x, axis, 0, start)) end
  local rest = x.shape[axis] - stop
  if rest ~= 0 then table.insert(parts, move.part(x, axis, stop, rest)) end
  return parts[2] and move.concat(parts, axis) or parts[1]
end

local NO_BLOCK = "it needs fixed sizes unless it assigns to one slice of step 1 that always fits"
  .. " (use Concat or Where)"

ops.ScatterND = define(
  "x:number indices:index updates:same",
  { reduction = "none" },
  function(node, x, indices, updates)
    local depth = indices.shape[indices.rank]
    check(depth and depth >= 1 and depth <= x.rank, "the indices do not fit the data")
    if list.varies(list.join(list.part(x.shape, 1, depth), indices.shape)) then
      return assigned(node, x, check(block_of(x, indices), NO_BLOCK), 1, updates)
    end
    require_constant(indices, "indices")
    local flat = flattened(indices, x.shape)
    check(flat.array, "it has too many indices")
    local rows = x:reshape({
      list.count(list.part(x.shape, 1, depth)),
      list.count(list.part(x.shape, depth + 1)),
    })
    return scattered(node, rows, flat:numbers(), updates):reshape(x.shape)
  end
)

local SCATTER = { axis = 0, reduction = "none" }
ops.ScatterElements = define(
  "x:number indices:index! updates:same",
  SCATTER,
  function(node, x, indices, updates)
    local along = list.axis(node.axis, x.rank)
    local fits = indices.rank == x.rank
      and list.all(
        indices.shape,
        function(size, axis) return axis == along or size <= x.shape[axis] end
      )
    check(fits and list.equal(indices.shape, updates.shape), "the indices do not fit the data")
    local strides, steps = list.strides(x.shape), list.strides(indices.shape)
    local targets = list.map(
      move.checked_indices(indices:numbers(), x.shape[along]),
      function(index, i)
        local target = 0
        for axis, size in ipairs(indices.shape) do
          target = target
            + (axis == along and index or (i - 1) // steps[axis] % size) * strides[axis]
        end
        return target
      end
    )
    return scattered(node, x:reshape({ x.count, 1 }), targets, updates):reshape(x.shape)
  end
)
ops.Scatter = ops.ScatterElements

ops.Compress = define("x:any condition:bool!", { axis = operator.INT }, function(node, x, condition)
  if not node.axis then x = x:reshape({ x.count }) end
  local axis, flags = list.axis(node.axis or 0, x.rank), condition:numbers()
  local kept = list.filter(
    list.range(0, #flags - 1),
    function(index) return flags[index + 1] ~= 0 end
  )
  return move.take(x, axis, move.checked_indices(kept, x.shape[axis]))
end)

ops.OneHot = define(
  "indices:number depth:number! values:any",
  { axis = -1 },
  function(node, indices, depth, values)
    local rank = indices.rank + 1
    local axis, size =
      list.axis(node.axis, rank), math.tointeger(operator.scalar(depth, "depth") // 1)
    check(
      size and size > 0 and list.equal(values.shape, { 2 }),
      "it needs a positive depth and two values"
    )
    local shape =
      list.join(list.part(indices.shape, 1, axis - 1), { 1 }, list.part(indices.shape, axis))
    local index = compute.cast(indices, "long"):reshape(shape)
    index = compute.select(compute.binary("less", index, 0), compute.add(index, size), index)
    local hot = compute.equal(index, move.counting("long", size, axis, rank))
    return compute.select(hot, move.part(values, 1, 1, 1), move.part(values, 1, 0, 1))
  end
)

local REVERSE = { batch_axis = 1, time_axis = 0 }
ops.ReverseSequence = define("x:any lengths:index", REVERSE, function(node, x, lengths)
  local batch, time = table.unpack(list.axes({ node.batch_axis, node.time_axis }, x.rank))
  check(lengths.count == x.shape[batch], "it needs a length for each item of the batch")
  local at = move.counting(lengths.type, x.shape[time], time, x.rank)
  local mirrored = compute.sub(compute.sub(lengths:along(batch, x.rank), 1), at)
  local from = compute.select(compute.binary("less", mirrored, 0), at, mirrored)
  return move.gather_elements(x, time, move.expand(from, x.shape))
end)

return ops
