-- Makes one product of fully connected steps that share their input, as an attention's query, key
-- and value do. It reads the input once and fills a GPU better, and its slices cost nothing.
local Array = require("onnx.array")
local Tensor = require("onnx.tensor")
local list = require("onnx.list")

local ALIGNED = 8 -- Halves in the 16 bytes that fast kernels load.
-- Any other reader might have been fused into its product, or be slower on a slice.
local REGROUPS = list.set("attention reshape transpose")
local PRODUCTS = list.set("blockwise_fully_connected fully_connected quantized_fully_connected")
-- The operands that have a row for each column of the result.
local STACKED = list.set("bias scales weight_scale weight_zero_point weights zero_points")
local ZERO_IF_MISSING = list.set("bias weight_zero_point")

---@param tensor onnx.Tensor
---@return integer
local function columns(tensor) return tensor.shape[#tensor.shape] end

---@param tensor onnx.Tensor
---@return string? # Equal for products that can be joined, given the same input.
local function kind_of(tensor)
  local step = assert(tensor.step)
  if not (PRODUCTS[step.op] and tensor.varies) then return nil end
  local words = { step.op }
  for _, key in ipairs(list.sorted_keys(step.with)) do
    local operand = step.with[key]
    if Tensor.is(operand) and key ~= "src" and not (STACKED[key] and operand.array) then
      return nil
    end
    if not ZERO_IF_MISSING[key] then
      table.insert(words, key .. "=" .. (Tensor.is(operand) and operand.type or operand))
    end
  end
  return table.concat(words, " ")
end

---@param steps onnx.Tensor[]
---@param outputs onnx.Tensor[]
---@return onnx.Tensor[][] # The results of products that can be joined, by their input.
local function find_families(steps, outputs)
  local kept = list.positions(outputs)
  for _, tensor in ipairs(steps) do
    for _, source in ipairs(REGROUPS[tensor.step.op] and {} or tensor:sources()) do
      kept[source] = 0
    end
  end
  local families, by_input = {}, {}
  for _, tensor in ipairs(steps) do
    local kind, src = kind_of(tensor), tensor.step.with.src
    if kind and not kept[tensor] and columns(tensor) % ALIGNED == 0 then
      by_input[src] = by_input[src] or {}
      if not by_input[src][kind] then
        by_input[src][kind] = {}
        table.insert(families, by_input[src][kind])
      end
      table.insert(by_input[src][kind], tensor)
    end
  end
  return list.filter(families, function(family) return #family > 1 end)
end

---@param family onnx.Tensor[]
---@param key string
---@param known table Those of earlier families, since layers may share their weights.
---@return onnx.Tensor? # Theirs, one after another. One that is missing counts as zeros.
local function stacked(family, key, known, total)
  local model = nil
  for _, member in ipairs(family) do
    local part = member.step.with[key] or columns(member)
    known[part] = known[part] or {}
    known, model = known[part], model or member.step.with[key]
  end
  if model and not known.tensor then
    local arrays = list.map(family, function(member)
      local part = member.step.with[key]
      return part and part.array:reshape(part.shape)
        or Array.of(model.type, {}, { 0 }):expand({ columns(member) })
    end)
    local shape = list.with(model.shape, 1, total)
    local array = Array.concat(arrays, 1, shape)
    known.tensor = Tensor.new({ type = model.type, shape = shape, array = array })
  end
  return model and known.tensor
end

---@param family onnx.Tensor[] Each becomes a slice of one product.
local function join(family, known)
  local first, total = family[1], 0
  for _, member in ipairs(family) do
    total = total + columns(member)
  end
  local with = {}
  for key, operand in pairs(first.step.with) do
    with[key] = operand
  end
  for key in pairs(STACKED) do
    with[key] = stacked(family, key, known, total)
  end
  local shape = list.with(first.shape, #first.shape, total)
  local whole = Tensor.computed(first.step.op, with, first.type, shape)
  whole.step.typed = first.step.typed
  -- A reshape keeps its neighbours dense, where images would need each slice copied.
  local rows, start = list.count(first.shape) // columns(first), 0
  local matrix = whole:reshape({ rows, total })
  for _, member in ipairs(family) do
    local bounds = { src = matrix, starts = { 0, start }, ends = { rows, start + columns(member) } }
    local part = Tensor.computed("slice", bounds, member.type, { rows, columns(member) })
    member.step.op, member.step.with = "reshape", { src = part, shape = member.shape }
    member.step.typed = nil
    member.part_of, start = whole, start + columns(member)
  end
end

---Changes the steps in place. Those that it adds have no position yet.
---@param steps onnx.Tensor[] The result of each step, in order.
---@param outputs onnx.Tensor[]
return function(steps, outputs)
  local known = {}
  for _, family in ipairs(find_families(steps, outputs)) do
    join(family, known)
  end
end
