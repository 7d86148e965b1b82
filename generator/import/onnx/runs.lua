-- Where an axis lies in memory. A run is `size` elements, `stride` apart; an axis is a list of
-- runs, slowest first, and has none if its size is 1.
local Size = require("onnx.size")
local list = require("onnx.list")

---@alias onnx.Run {size: integer, stride: integer}

local M = {}

---Of a tensor's runs, each stride divides the larger ones. That orders sizes that vary too.
local function is_slower(a, b) return (Size.quotient(a.stride, b.stride) or 1) ~= 1 end

---@param shape integer[]
---@param order integer[] The axes as they lie in memory, slowest first.
---@return onnx.Run[][]
function M.of(shape, order)
  local strides = list.pick(list.strides(list.pick(shape, order)), list.positions(order))
  return list.map(
    shape,
    function(size, axis) return size == 1 and {} or { { size = size, stride = strides[axis] } } end
  )
end

---@param axes onnx.Run[][]
---@return onnx.Run[] # As few runs as walk those axes in turn. Fewer than two: nothing moves.
function M.merged(axes)
  local result = {}
  for _, run in ipairs(list.join(table.unpack(axes))) do
    local last = result[#result]
    if last and last.stride == run.size * run.stride then
      result[#result] = { size = last.size * run.size, stride = run.stride }
    else
      result[#result + 1] = run
    end
  end
  return result
end

---@return boolean # Whether both walk memory in the same order.
function M.same(a, b)
  a, b = M.merged(a), M.merged(b)
  return #a == #b
    and list.all(a, function(run, i) return run.size == b[i].size and run.stride == b[i].stride end)
end

---@return onnx.Run[][]? # The axes of another shape, unless that cuts a run unevenly.
function M.regrouped(axes, shape)
  local rest, result = M.merged(axes), {}
  for axis, size in ipairs(shape) do
    result[axis] = {}
    while size ~= 1 do
      local run = table.remove(rest, 1)
      if not Size.quotient(size, run.size) then
        if not Size.quotient(run.size, size) then return nil end
        table.insert(rest, 1, { size = run.size // size, stride = run.stride })
        run = { size = size, stride = run.stride * rest[1].size }
      end
      table.insert(result[axis], run)
      size = size // run.size
    end
  end
  return result
end

---@param axes onnx.Run[][]
---@param shape integer[] That of the tensor in which they lie.
---@return integer[] # The sizes of their runs, each parted where it crosses an axis of the tensor.
function M.parted(axes, shape)
  local sizes = {}
  for _, run in ipairs(list.join(table.unpack(axes))) do
    local span = run.size * run.stride
    for _, stride in ipairs(list.strides(shape)) do
      if Size.quotient(span, stride) and Size.quotient(stride, run.stride) then
        table.insert(sizes, span // stride)
        span = stride
      end
    end
    table.insert(sizes, span // run.stride)
  end
  return sizes
end

---@return integer[] # The order of the axes that is nearest to how they lie.
function M.order(axes)
  local all = list.range(1, #axes)
  local long = list.filter(all, function(axis) return #axes[axis] > 0 end)
  local sorted = list.part(long, 1)
  table.sort(sorted, function(a, b) return is_slower(axes[a][#axes[a]], axes[b][#axes[b]]) end)
  if list.equal(sorted, long) then return all end
  local leading = list.range(1, long[1] - 1)
  local last = table.remove(sorted)
  return list.join(leading, sorted, list.other_axes(list.join(leading, long), #axes), { last })
end

---Moves a tensor's elements into the order in which the runs walk them.
---@param tensor onnx.Tensor
---@param runs onnx.Run[] Merged.
---@return onnx.Tensor
function M.gathered(tensor, runs)
  if #runs < 2 then return tensor end
  local stored = list.range(1, #runs)
  table.sort(stored, function(a, b) return is_slower(runs[a], runs[b]) end)
  local sizes = list.map(stored, function(i) return runs[i].size end)
  local order = list.positions(stored)
  if #runs <= tensor.MAX_RANK then return tensor:reshape(sizes):transpose(order) end

  -- Too many for one transpose: bring the first misplaced run forward, and go on from there.
  local placed = order[1] == 1 and { 1, order[2] } or { order[1] }
  local partial = list.join(placed, list.other_axes(placed, #runs))
  local moved = M.gathered(tensor, M.merged(list.pick(M.of(sizes, list.range(1, #runs)), partial)))
  return M.gathered(moved, M.merged(list.pick(M.of(sizes, partial), order)))
end

return M
