-- Turns what a model does to attention's scores into the op's scale and its one mask.
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local compute = require("onnx.compute")
local folds = require("onnx.folds")
local formula = require("onnx.formula")
local list = require("onnx.list")
local magnitudes = require("onnx.magnitudes")

local M = {}

local ABSORBING = -1e30 -- Adding any score to a float this low leaves it as it is.
local MAX_SCAN = 1 << 22
local READABLE = list.set([[equal greater greater_equal less less_equal logical_and logical_not
  logical_or select sub]])

---One of: times `factor`; plus `bias`; `fill` where `keep` is false; or none.
---@class onnx.Change
---@field batch? integer[] The axes of the scores before the last two, at that point.
---@field factor? number
---@field bias? onnx.Value
---@field keep? onnx.Value
---@field fill? number
---@field regroups? boolean
---@field position? onnx.Count|false The op's, if this is a causal mask.

---@param tensor onnx.Tensor
---@return boolean # Whether it is its step's source, broadcast or as numbers.
local function keeps_elements(tensor)
  local op, source = tensor.step.op, tensor.step.with.src
  if op == "cast" then return source.type == "bool" end
  if op ~= "reshape" then return op == "expand" end
  return list.equal(list.raised(source.shape, #tensor.shape), tensor.shape)
end

---Follows the steps of a constant that was too large to fold.
---@param operand onnx.Tensor|number
---@param shape integer[] What it broadcasts to.
---@return (fun(index: integer): number)?
local function reader(operand, shape)
  if type(operand) == "number" then
    return function() return operand end
  end
  if operand.array then return operand.array:reshape(operand.shape):expand(shape):reader() end
  local op, with = operand.step.op, operand.step.with
  if keeps_elements(operand) then return reader(with.src, shape) end
  local fold, reads = READABLE[op] and folds.elementwise(op, with), {}
  for _, key in ipairs(fold and { "condition", "src", "a", "b" } or {}) do
    if with[key] then table.insert(reads, reader(with[key], shape) or false) end
  end
  if not (fold and list.all(reads, function(read) return read end)) then return nil end
  local a, b, c = table.unpack(reads)
  return function(i) return fold(a(i), b and b(i), c and c(i)) end
end

---@param test fun(element: number, index: integer?): boolean Has an index only if `x` is fixed.
---@return boolean # Whether each element of `x` is known to pass.
local function each(x, test)
  if not x:is_fixed() then
    local number = formula.number(x)
    return number ~= nil and test(number)
  end
  local tensor = x.count <= MAX_SCAN and x.rank <= Tensor.MAX_RANK and x:laid()
  local read = tensor and reader(tensor, tensor.shape)
  if not read then return false end
  for i = 0, x.count - 1 do
    if not test(read(i), i) then return false end
  end
  return true
end

local function is_zero(element) return element == 0 end

local function is_true(element) return element ~= 0 end

---@return onnx.Value # The least that is known to broadcast to `x`.
local function narrowed(x)
  local node = x.origin or {}
  local a, b = table.unpack(node.inputs or {})
  if node.op_type == "Expand" then return narrowed(a) end
  if node.op_type == "And" and node.broadcast == 0 then
    if each(a, is_true) then return narrowed(b) end
    if each(b, is_true) then return narrowed(a) end
  end
  return x
end

---@param batch integer[] What `x` broadcasts to, before its last two axes.
---@param finer integer[] The same, with some axes split.
---@return onnx.Value
local function regrouped(x, batch, finer)
  local own, shape, axis, left = list.raised(x.shape, #batch + 2), {}, 0, 1
  for i, size in ipairs(finer) do
    while size ~= 1 and left == 1 do
      axis = axis + 1
      left = batch[axis]
    end
    shape[i], left = own[axis] == 1 and 1 or size, left // size
  end
  return x:reshape(list.join(shape, list.part(own, #batch + 1)))
end

---@return onnx.Change # Adding a choice between 0 and the lowest float needs only the choice.
local function simplified(change)
  if change.keep then return { keep = narrowed(change.keep), fill = change.fill } end
  local bias = narrowed(change.bias)
  if each(bias, is_zero) then return {} end
  if bias.origin and bias.origin.op_type == "Where" then
    local keep, zero, fill = table.unpack(bias.origin.inputs)
    if each(zero, is_zero) and (fill:number() or 0) <= ABSORBING then
      return { keep = narrowed(keep), fill = fill:number() }
    end
  end
  return { bias = bias }
end

---@return onnx.Value? # What adding has the same effect, if anything has.
local function as_bias(mask)
  if not mask.keep then return mask.bias end
  local fill = mask.fill <= ABSORBING and Value.filled("float", {}, mask.fill)
  return fill and compute.select(mask.keep, 0, fill) or nil
end

---@return onnx.Change? # One that does what `first` and then `second` do.
local function combined(first, second)
  if not (first.keep or first.bias) then return second end
  if not (second.keep or second.bias) then return first end
  if first.keep and first.fill == second.fill then
    return { keep = compute.binary("logical_and", first.keep, second.keep), fill = first.fill }
  end
  local a, b = as_bias(first), as_bias(second)
  if not (a and b) then return nil end
  a = compute.cast(a, "float")
  if second.keep then return { bias = compute.select(second.keep, a, second.fill) } end
  return { bias = compute.add(a, compute.cast(b, "float")) }
end

---@param x onnx.Value Of bools, or else to be added.
---@return onnx.Count|false # The op's `position`, if it is known to hide just the later keys.
local function scan_for_position(x, queries, keys)
  local position, seen_as = -1, x:is_float() and 0 or 1
  local function hides(element) return element <= ABSORBING or seen_as == 1 and element == 0 end
  if not x:is_fixed() then
    local diagonal, seen, hidden = formula.diagonal(x)
    return diagonal and seen == seen_as and hides(hidden) and diagonal or false
  end
  local is_causal = each(x, function(element, i)
    if element == seen_as and i == position + 1 and i < keys then position = i end
    if i % keys <= i // keys % queries + position then return element == seen_as end
    return hides(element)
  end)
  return is_causal and position >= 0 and position
end

---@type table<onnx.Value, onnx.Count|false> Every layer is likely to use the same mask.
local positions = setmetatable({}, { __mode = "k" })

---@param matrix integer[] Queries and keys.
---@return onnx.Count|false
local function causal_position(mask, matrix)
  local x = mask.bias or mask.keep and mask.fill <= ABSORBING and mask.keep
  if not (x and list.equal(list.part(x.shape, x.rank - 1), matrix)) then return false end
  if positions[x] == nil then positions[x] = scan_for_position(x, table.unpack(matrix)) end
  return positions[x]
end

---@return onnx.Tensor # A weight takes its step's type, so a large one needs a step of its own.
local function laid(mask)
  local tensor = mask:laid()
  if not tensor.array or magnitudes.holds(math.max(tensor:extent(), 1)) then return tensor end
  local floats = Tensor.computed("cast", { src = tensor }, "float", tensor.shape)
  floats.step.typed = true
  return floats
end

---@param changes onnx.Change[]
---@param batch integer[] The op's axes before the last two.
---@param matrix integer[] Queries and keys.
---@return table<string, any>? # Nil if the op cannot do the same.
function M.arguments(changes, batch, matrix)
  local scale, mask = 1.0, {}
  for _, change in ipairs(changes) do
    if change.factor and change.factor ~= 1 then
      scale, mask.fill = scale * change.factor, mask.fill and mask.fill * change.factor
      mask.bias = mask.bias and compute.mul(mask.bias, change.factor)
    elseif change.keep or change.bias then
      local own = simplified(change)
      own.position = causal_position(own, matrix)
      own.keep = own.keep and regrouped(own.keep, change.batch, batch)
      own.bias = own.bias and regrouped(own.bias, change.batch, batch)
      local both = combined(mask, own)
      if not both then return nil end
      mask = both
    end
  end
  if not (mask.keep or mask.bias) then return { scale = scale } end
  if mask.position then return { scale = scale, causal = true, position = mask.position } end
  return { scale = scale, mask = laid(mask.keep or mask.bias), fill = mask.fill }
end

return M
