-- Finds attention that is spelt out: a product, changes to its scores, a softmax and a product.
local Size = require("onnx.size")
local Value = require("onnx.value")
local compute = require("onnx.compute")
local list = require("onnx.list")
local masks = require("onnx.masks")
local move = require("onnx.move")
local runs = require("onnx.runs")

local M = { MAX_HEAD = 256 } -- Past this, two products are faster.

local MAX_BATCH_RANK = 3

---@return integer[] # The axes before the last two.
local function batch_of(x) return list.part(x.shape, 1, x.rank - 2) end

---@return integer[]
local function matrix_of(x) return list.part(x.shape, x.rank - 1) end

---@return integer[] # The order of axes that transposes each matrix.
local function swap(x) return list.join(list.range(1, x.rank - 2), { x.rank, x.rank - 1 }) end

---@return onnx.Value
local function swapped(x) return x:transpose(swap(x)) end

---@param readers? integer How many the value must have. By default, one.
---@return onnx.Node|table # The node that made it; an empty one if the value has other uses.
local function maker(x, readers)
  local node = x.readers == (readers or 1) and x.origin
  return node and node.broadcast ~= 1 and node or {}
end

---@return onnx.Value? operand If the node multiplies that by a positive number.
---@return number? factor
local function scaling(node)
  if node.op_type ~= "Mul" and node.op_type ~= "Div" then return nil end
  local x, factor = node.inputs[1], node.inputs[2]
  if node.op_type == "Mul" and x:number() then
    x, factor = factor, x
  end
  local number = factor.rank <= x.rank and factor:number()
  if not (number and number > 1e-9 and number < 1e9) then return nil end
  return x, node.op_type == "Div" and 1 / number or number
end

---@return boolean # Whether the node made `x` by keeping each matrix whole, and all in their order.
local function keeps_matrices(node, x)
  local source = node.inputs and node.inputs[1]
  if node.op_type == "Cast" then return source:is_float() end
  return (node.op_type == "Reshape" or node.op_type == "Unsqueeze" or node.op_type == "Squeeze")
    and math.min(source.rank, x.rank) >= 2
    and list.equal(matrix_of(source), matrix_of(x))
end

---An operand of a product, before what the op can do by itself.
---@class onnx.Matrices
---@field value onnx.Value
---@field scale number
---@field repeats integer How often each matrix comes, in a row.

---@param scalable boolean
---@return onnx.Matrices
local function matrices(x, scalable)
  local node, found = maker(x), nil
  local source, factor = scaling(node)
  local first = node.inputs and node.inputs[1]
  if source and scalable then
    found = matrices(source, scalable)
    found.scale = found.scale * factor
  elseif node.op_type ~= "Cast" and keeps_matrices(node, x) then
    found = matrices(first, scalable)
  elseif node.perm and list.equal(list.axes(node.perm, x.rank), swap(x)) then
    found = matrices(first, scalable)
    found.value = swapped(found.value)
  elseif (node.op_type == "Expand" or node.op_type == "Tile") and x.rank > 2 then
    if list.equal(first.shape, list.with(x.shape, x.rank - 2, 1)) then
      found = matrices(first, scalable)
      found.repeats = found.repeats * x.shape[x.rank - 2]
    end
  end
  return found or { value = x, scale = 1.0, repeats = 1 }
end

---@return onnx.Change[]? changes What is done to the scores, in order.
---@return onnx.Value? product Where they come from.
local function changes_to(x)
  local node = maker(x)
  if node.op_type == "MatMul" then return {}, x end
  local function after(source, change)
    local fits = change.regroups or list.equal(source.shape, x.shape)
    local changes, product = changes_to(fits and source or {})
    change.batch = batch_of(x)
    return changes and list.join(changes, { change }), product
  end
  local function either(a, first, b, second)
    local changes, product = after(a, first)
    if changes then return changes, product end
    return after(b, second)
  end
  local a, b, c = table.unpack(node.inputs or {})
  local source, factor = scaling(node)
  if source then return after(source, { factor = factor }) end
  if keeps_matrices(node, x) then return after(a, { regroups = true }) end
  if node.op_type == "Add" then return either(a, { bias = b }, b, { bias = a }) end
  if node.op_type == "Sub" then return after(a, { bias = compute.sub(0, b) }) end
  if node.op_type == "Where" and c:number() then
    return after(b, { keep = a, fill = c:number() })
  elseif node.op_type == "Where" and b:number() then
    return after(c, { keep = compute.unary("logical_not", a), fill = b:number() })
  end
end

---@return onnx.Value? scores Of which `x` is the softmax along rows.
---@return boolean? guarded Whether NaN becomes 0 on the way.
local function before_softmax(x)
  local node, guarded = maker(x), false
  if keeps_matrices(node, x) then return before_softmax(node.inputs[1]) end
  if node.op_type == "Where" then
    local test, zero, weights = maker(node.inputs[1]), node.inputs[2], node.inputs[3]
    guarded = test.op_type == "IsNaN" and test.inputs[1] == weights and zero:number() == 0
    node = guarded and weights.rank == x.rank and maker(weights, 2) or {}
  end
  if node.op_type ~= "Softmax" then return nil end
  local axis = list.axis(node.axis or (node.opset < 13 and 1 or -1), x.rank)
  return axis == x.rank and node.inputs[1] or nil, guarded
end

---@param batches integer[][] Ways to group the same matrices.
---@return integer[]? # The fewest axes of which each is a grouping, if the op has room for them.
local function common_batch(batches)
  local counts, sizes, last = {}, {}, 1
  for _, batch in ipairs(batches) do
    for i = 1, #batch do
      table.insert(counts, list.count(list.part(batch, 1, i)))
    end
  end
  table.sort(counts, function(a, b) return Size.most(a) < Size.most(b) end)
  for _, count in ipairs(counts) do
    local size = Size.quotient(count, last)
    if not size then return nil end
    if size ~= 1 then table.insert(sizes, size) end
    last = count
  end
  return #sizes <= MAX_BATCH_RANK and list.raised(sizes, math.max(#sizes, 2)) or nil
end

---@return integer[] # Its batch, grouped as it lies in its tensor.
local function stored_batch(x)
  return x.tensor and runs.parted(list.part(x.axes, 1, x.rank - 2), x.tensor.shape) or {}
end

---@param batch integer[] The product's, to which `x` broadcasts.
---@return onnx.Matrices
local function operand(x, batch, scalable)
  local shape, own = list.join(batch, matrix_of(x)), list.raised(batch_of(x), #batch)
  local shared = #batch > 0 and list.equal(own, list.with(batch, #batch, 1))
  if not (shared or list.equal(own, batch)) then return matrices(move.expand(x, shape), false) end
  local found = matrices(x, scalable)
  found.repeats = found.repeats * (shared and batch[#batch] or 1)
  return found
end

---@param repeats onnx.Count How often the op itself will use each matrix.
---@return onnx.Tensor
local function heads(found, batch, repeats)
  local x, matrix = found.value, matrix_of(found.value)
  local count = list.count(batch_of(x))
  if found.repeats ~= repeats then
    local copies = list.join({ count, found.repeats // repeats }, matrix)
    x = move.expand(x:reshape(list.with(copies, 2, 1)), copies)
  end
  return x:reshape(list.join(list.with(batch, #batch, batch[#batch] // repeats), matrix)):laid()
end

---@param result onnx.Value What a MatMul, or a product of an Einsum, has just made.
---@return onnx.Value? # The same in one step, if it ends attention whose scores have no other use.
function M.fused(result)
  local weights, values = table.unpack(result.origin.inputs)
  local scores, guarded = before_softmax(weights)
  local changes, product = changes_to(scores or {})
  if not (changes and product) then return nil end
  local left, right = table.unpack(product.origin.inputs)
  local least_rank = math.min(left.rank, right.rank, weights.rank, values.rank)
  -- A product with a fixed matrix is a layer, and packs its weights.
  local has_layer = right.rank == 2 and right:is_fixed() or values.rank == 2 and values:is_fixed()
  if least_rank < 2 or has_layer or left.type ~= values.type then return nil end
  local head = math.max(Size.most(left.shape[left.rank]), Size.most(values.shape[values.rank]))
  if head > M.MAX_HEAD then return nil end
  if not list.equal(batch_of(weights), batch_of(result)) then return nil end

  local q, k = operand(left, batch_of(product), true), operand(right, batch_of(product), true)
  local v = operand(values, batch_of(result), false)
  local batches = list.map(changes, function(change) return change.batch end)
  batches = list.join(batches, { batch_of(product), batch_of(result) })
  -- Heads that were merged with the batch are parted again, since they seldom lie evenly in memory.
  local batch = common_batch(list.join(batches, { batch_of(q.value), stored_batch(q.value) }))
    or common_batch(list.join(batches, { batch_of(q.value) }))
    or common_batch(batches)
  local with = batch and masks.arguments(changes, batch, matrix_of(product))
  if not (batch and with) then return nil end

  local repeats = Size.gcd(Size.gcd(k.repeats, v.repeats), batch[#batch])
  k.value = swapped(k.value)
  with.q, with.k, with.v = heads(q, batch, 1), heads(k, batch, repeats), heads(v, batch, repeats)
  with.scale = with.scale * q.scale * k.scale
  with.unseen = with.mask and not guarded and 0 / 0 or nil
  local shape = list.join(batch, matrix_of(result))
  return Value.step("attention", with, result.type, shape):reshape(result.shape)
end

return M
