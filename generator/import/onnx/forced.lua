-- Finds the steps and inputs that `--f32` names. A step stands for all those of its node.
local check = require("common.check")
local list = require("onnx.list")
local native = require("onnx.native")

---A node of the model.
---@class onnx.Origin
---@field name string
---@field results onnx.Tensor[]
---@field readers onnx.Origin[]

local TELLING = 48 -- Names differ mostly near their ends, so only those are compared.

local function refuse(wish, known)
  local ends = list.map(known, function(name) return name:sub(-TELLING) end)
  local nearest = known[list.positions(ends)[native.nearest(wish:sub(-TELLING), ends)]]
  local refusal = "--f32 %s names no step, node or float input; the nearest is '%s'"
  check(false, refusal, wish, nearest or "")
end

---@param wishes string[]
---@param names table<onnx.Tensor, string> Of each step, by its result.
---@param steps onnx.Tensor[]
---@param nodes onnx.Origin[] Each after those that it reads.
---@param inputs {name: string, tensor: onnx.Tensor}[]
---@return table<onnx.Tensor, true> # The results of those steps, and those inputs.
return function(wishes, names, steps, nodes, inputs)
  local wished, found, chosen, forced = list.positions(wishes), {}, {}, {}
  local absorbed = {}
  for _, node in ipairs(nodes) do
    if wished[node.name] or absorbed[node] then
      found[node.name], chosen[node.name] = true, true
      -- A node that was folded away is part of those that read it, as a Conv is of its batch norm.
      local own = list.filter(
        node.results,
        function(result) return names[result] and result.step.node == node.name end
      )
      for _, reader in ipairs(#own == 0 and node.readers or {}) do
        absorbed[reader] = true
      end
    end
  end
  for _, result in ipairs(steps) do
    found[names[result]] = true
    if wished[names[result]] then chosen[result.step.node] = true end
  end
  for _, result in ipairs(steps) do
    forced[result] = chosen[result.step.node]
    if forced[result] and result.part_of then forced[result.part_of] = true end
  end
  for _, input in ipairs(inputs) do
    if wished[input.name] and input.tensor:is_real() then
      found[input.name], forced[input.tensor] = true, true
    end
  end
  for _, wish in ipairs(wishes) do
    if not found[wish] then
      local node_names = list.map(nodes, function(node) return node.name end)
      refuse(wish, list.join(list.pick(names, steps), node_names))
    end
  end
  return forced
end
