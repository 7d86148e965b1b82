-- Operators that rearrange, cut and join.
local Size = require("onnx.size")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")

local define, INT, INTS = operator.define, operator.INT, operator.INTS
local ops = {}

ops.Reshape = define("x:any shape:index!", { allowzero = 0 }, function(node, x, wanted)
  local shape = list.map(wanted:numbers(), function(size, axis)
    if node.allowzero ~= 0 or size == x.shape[axis] or not Size.equal(size, 0) then return size end
    return check(x.shape[axis], "the input has no axis %d to copy", axis - 1)
  end)
  local open = list.positions(shape)[-1]
  if open then
    local size = Size.quotient(x.count, list.count(list.with(shape, open, 1)))
    shape[open] = check(size, "cannot reshape %s to %s", list.text(x.shape), list.text(shape))
  end
  return x:reshape(shape)
end)

ops.Flatten = define("x:any", { axis = 1 }, function(node, x)
  local axis = node.axis == x.rank and x.rank + 1 or list.axis(node.axis, x.rank)
  return x:reshape({
    list.count(list.part(x.shape, 1, axis - 1)),
    list.count(list.part(x.shape, axis)),
  })
end)

ops.Squeeze = define("x:any axes:index!?", { axes = INTS }, function(node, x, input)
  local given = operator.list(node, "axes", input)
  if not given or #given == 0 then
    return x:reshape(list.filter(x.shape, function(size) return not Size.equal(size, 1) end))
  end
  local axes = list.axes(given, x.rank)
  check(list.count(list.pick(x.shape, axes)) == 1, "only an axis of size 1 can be removed")
  return x:reshape(list.pick(x.shape, list.other_axes(axes, x.rank)))
end)

ops.Unsqueeze = define("x:any axes:index!?", { axes = INTS }, function(node, x, input)
  local given = check(operator.list(node, "axes", input), "it has no axes")
  local rank = x.rank + #given
  local shape = list.make(rank, 1)
  for i, axis in ipairs(list.other_axes(list.axes(given, rank), rank)) do
    shape[axis] = x.shape[i]
  end
  return x:reshape(shape)
end)

ops.Transpose = define("x:any", { perm = INTS }, function(node, x)
  local order = list.axes(node.perm or list.make(x.rank, function(i) return -i end), x.rank)
  check(#order == x.rank, "perm must name every axis")
  return x:transpose(order)
end)

ops.Concat = define(
  "first:any rest:same*",
  { axis = INT },
  function(node, first)
    return move.concat(node.inputs, list.axis(operator.required(node, "axis"), first.rank))
  end
)

local SPLIT = { axis = 0, split = INTS, num_outputs = INT }
ops.Split = define("x:any split:index!?", SPLIT, function(node, x, input)
  local axis, count = list.axis(node.axis, x.rank), node.output_count
  local size, start = x.shape[axis], 0
  check(
    count > 0 and (node.num_outputs or count) == count,
    "num_outputs is not its number of outputs"
  )
  local each = (size + count - 1) // count
  local sizes = operator.list(node, "split", input)
    or list.with(list.make(count, each), count, size - each * (count - 1))
  local parts = list.map(sizes, function(part)
    check(part >= 0 and part <= size - start, "the parts do not fit an axis of size %s", size)
    start = start + part
    return move.part(x, axis, start - part, part)
  end)
  check(#parts == count and start == size, "the parts do not make up an axis of size %s", size)
  return table.unpack(parts)
end)

local function cut(size, first, last, step)
  check(step ~= 0, "a step is 0")
  check(not Size.is(step), "a step must be fixed")
  local beyond = Size.most(size) + 1
  step = math.max(-beyond, math.min(step, beyond))
  local function clamped(at, low, high)
    at = Size.max(-beyond, Size.min(at, beyond))
    return Size.max(low, Size.min(at < 0 and at + size or at, high))
  end
  local start = clamped(first, 0, step > 0 and size or size - 1)
  local stop = step > 0 and clamped(last, 0, size) or clamped(last, -1, size - 1)
  return {
    start = start,
    size = size == 0 and 0 or Size.max(0, -((start - stop) // step)),
    step = step,
  }
end

local SLICE = "x:any starts:index!? ends:index!? axes:index!? steps:index!?"
ops.Slice = define(SLICE, { starts = INTS, ends = INTS, axes = INTS }, function(node, x, ...)
  local inputs = { ... }
  local starts = check(operator.list(node, "starts", inputs[1]), "it has no starts")
  local ends = check(operator.list(node, "ends", inputs[2]), "it has no ends")
  local axes =
    list.axes(operator.list(node, "axes", inputs[3]) or list.range(0, #starts - 1), x.rank)
  local steps = inputs[4] and inputs[4]:numbers() or list.make(#axes, 1)
  check(#starts == #axes and #ends == #axes and #steps == #axes, "its lists differ in length")
  local cuts = {}
  for i, axis in ipairs(axes) do
    cuts[axis] = cut(x.shape[axis], starts[i], ends[i], steps[i])
  end
  return move.slice(x, cuts)
end)

ops.Expand = define(
  "x:any shape:index!",
  {},
  function(_, x, shape) return move.expand(x, list.broadcast(x.shape, shape:numbers())) end
)

ops.Tile = define("x:any repeats:index!", {}, function(_, x, input)
  local repeats, spread, tiled = input:numbers(), {}, {}
  check(#repeats == x.rank, "it needs one repeat for each axis")
  local shape = list.map(x.shape, function(size, axis)
    spread, tiled = list.join(spread, { 1, size }), list.join(tiled, { repeats[axis], size })
    return list.count({ repeats[axis], size })
  end)
  if list.count(shape) == x.count then return x:reshape(shape) end
  if x.array and not list.varies(shape) then
    return move.expand(x:reshape(spread), tiled):reshape(shape)
  end
  return x:through("tile", { repeats = list.pick(repeats, x.order) }, shape)
end)

---@param pads integer[] Before each axis, then after each. None is negative.
local function padded_by_concat(x, pads, value)
  for axis = 1, x.rank do
    local function edge(size) return move.expand(value, list.with(x.shape, axis, size)) end
    x = move.concat({ edge(pads[axis]), x, edge(pads[x.rank + axis]) }, axis)
  end
  return x
end

---@param pads integer[] Before each axis, then after each. A negative one crops.
---@param value onnx.Value A scalar.
local function padded(x, pads, mode, value)
  local cuts, shape = {}, {}
  for axis, size in ipairs(x.shape) do
    local before, after = pads[axis], pads[x.rank + axis]
    local sane = before < 1 << 31 and after < 1 << 31 and before >= -size and after >= -size
    local kept = sane and size + Size.min(before, 0) + Size.min(after, 0)
    check(kept and kept >= 0, "the pads %s do not fit", list.text(pads))
    cuts[axis] = { start = -Size.min(before, 0), size = kept }
    shape[axis] = size + before + after
  end
  x, pads = move.slice(x, cuts), list.map(pads, function(pad) return Size.max(pad, 0) end)
  if list.equal(shape, x.shape) then return x end
  check(mode == 0 or x.count > 0, "an empty input has no edge")
  -- The op takes a float, which holds only small integers exactly. A huge ulong reads as negative.
  local number, least = value:number(), x.type == "ulong" and 0 or -(1 << 24)
  local exact = number and (x:is_float() or number >= least and number <= 1 << 24)
  if mode == 0 and (x.array or not exact) then return padded_by_concat(x, pads, value) end
  local placed =
    list.join(list.pick(pads, x.order), list.pick(list.part(pads, x.rank + 1), x.order))
  return x:through(
    "pad",
    { pads = placed, mode = mode, value = mode == 0 and number + 0.0 or nil },
    shape
  )
end

local PAD_MODES = { constant = 0, reflect = 1, edge = 2, wrap = 3 }
local PAD = { mode = operator.among("constant", PAD_MODES), pads = INTS, value = 0.0 }
ops.Pad = define(
  "x:any pads:index!? value:same? axes:index!?",
  PAD,
  function(node, x, input, value, given)
    local amounts = check(operator.list(node, "pads", input), "it has no pads")
    local axes = given and list.axes(given:numbers(), x.rank) or list.range(1, x.rank)
    check(#amounts == 2 * #axes, "it needs two pads for each axis")
    local pads = list.make(2 * x.rank, 0)
    for i, axis in ipairs(axes) do
      pads[axis], pads[x.rank + axis] = amounts[i], amounts[#axes + i]
    end
    value = value and value.count > 0 and value:reshape({}) or Value.filled(x.type, {}, node.value)
    return padded(x, pads, PAD_MODES[node.mode], value)
  end
)

ops.CenterCropPad = define("x:any shape:index!", { axes = INTS }, function(node, x, input)
  local axes = node.axes and list.axes(node.axes, x.rank) or list.range(1, x.rank)
  local sizes, pads = input:numbers(), list.make(2 * x.rank, 0)
  check(#sizes == #axes, "it needs one size for each axis")
  for i, axis in ipairs(axes) do
    local change = sizes[i] - x.shape[axis]
    pads[axis] = change < 0 and -(-change // 2) or change // 2
    pads[x.rank + axis] = change - pads[axis]
  end
  return padded(x, pads, 0, Value.filled(x.type, {}, 0))
end)

local function blocks(node, x)
  local block = operator.required(node, "blocksize")
  check(x.rank == 4 and block > 0 and block < 1 << 15, "it needs rank 4 and a positive blocksize")
  return block, table.unpack(x.shape)
end

ops.DepthToSpace = define("x:any", { blocksize = INT, mode = "DCR" }, function(node, x)
  local block, n, c, h, w = blocks(node, x)
  local depth = c // (block * block)
  local crd = operator.choice(node, "mode", { DCR = false, CRD = true })
  local split = crd and x:reshape({ n, depth, block, block, h, w }):transpose({ 1, 2, 5, 3, 6, 4 })
    or x:reshape({ n, block, block, depth, h, w }):transpose({ 1, 4, 5, 2, 6, 3 })
  return split:reshape({ n, depth, h * block, w * block })
end)

ops.SpaceToDepth = define("x:any", { blocksize = INT, mode = "DCR" }, function(node, x)
  local block, n, c, h, w = blocks(node, x)
  local split = x:reshape({ n, c, h // block, block, w // block, block })
  local order =
    operator.choice(node, "mode", { DCR = { 1, 4, 6, 2, 3, 5 }, CRD = { 1, 2, 4, 6, 3, 5 } })
  return split:transpose(order):reshape({ n, c * block * block, h // block, w // block })
end)

ops.Trilu = define("x:any k:index?", { upper = 1 }, function(node, x, k)
  check(x.rank >= 2, "the input must have two axes or more")
  local rows, columns =
    move.counting("long", x.shape[x.rank - 1], 1, 2), move.counting("long", x.shape[x.rank], 2, 2)
  local diagonal = k and compute.cast(k, "long"):reshape({}) or 0
  local keep = compute.binary(
    node.upper ~= 0 and "greater_equal" or "less_equal",
    compute.sub(columns, rows),
    diagonal
  )
  return compute.select(keep, x, 0)
end)

return ops
