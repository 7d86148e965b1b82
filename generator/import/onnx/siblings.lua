-- Makes one product of fully connected steps that share their input, as an attention's query, key
-- and value do. It reads the input once and fills a GPU better, and its slices cost nothing.
local Array = require("onnx.array")
local Tensor = require("onnx.tensor")
local list = require("onnx.list")

local ALIGNED = 8 -- Halves in the 16 bytes that fast kernels load.
-- Any other reader might have been fused into its product, or be slower on a slice.
local REGROUPS = list.set("attention reshape transpose")

---@param tensor onnx.Tensor
---@return integer
local function columns(tensor) return tensor.shape[#tensor.shape] end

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
    local with = tensor.step.with
    local plain = tensor.step.op == "fully_connected" and tensor.varies and with.weights.array
    if plain and (with.bias or with.weights).array and not kept[tensor] then
      if not by_input[with.src] then
        by_input[with.src] = {}
        table.insert(families, by_input[with.src])
      end
      if columns(tensor) % ALIGNED == 0 then table.insert(by_input[with.src], tensor) end
    end
  end
  return list.filter(families, function(family) return #family > 1 end)
end

---@param family onnx.Tensor[]
---@param key "weights"|"bias"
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
      return part and part.array or Array.of(model.type, {}, { 0 }):expand({ columns(member) })
    end)
    local shape = list.with(model.shape, 1, total)
    local array = Array.concat(arrays, 1, shape)
    known.tensor = Tensor.new({ type = model.type, shape = shape, array = array })
  end
  return known.tensor
end

---@param family onnx.Tensor[] Each becomes a slice of one product.
local function join(family, known)
  local first, total = family[1], 0
  for _, member in ipairs(family) do
    total = total + columns(member)
  end
  local with = { src = first.step.with.src }
  with.weights = stacked(family, "weights", known, total)
  with.bias = stacked(family, "bias", known, total)
  local shape = list.with(first.shape, #first.shape, total)
  local whole = Tensor.computed("fully_connected", with, first.type, shape)
  -- A reshape keeps its neighbours dense, where images would need each slice copied.
  local rows, start = list.count(first.shape) // columns(first), 0
  local matrix = whole:reshape({ rows, total })
  for _, member in ipairs(family) do
    local bounds = { src = matrix, starts = { 0, start }, ends = { rows, start + columns(member) } }
    local part = Tensor.computed("slice", bounds, member.type, { rows, columns(member) })
    member.step.op, member.step.with = "reshape", { src = part, shape = member.shape }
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
