-- Which loops are written out round by round. GLES has no way to ask for that, and Vulkan's
-- compilers may do it too late to keep an array in registers.

local convert = require("targets.glsl.convert")
local operators = require("targets.glsl.operators")
local places = require("targets.glsl.places")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local M = {}

local MOST_ROUNDS, MOST_IN_ALL = 256, 4096 -- Of a loop, and of a kernel.

---@class kiln.glsl.Unrolling
---@field counter kiln.glsl.Binding
---@field steps kiln.glsl.Node[] What else happens after each round.
---@field breaks boolean
---@field [integer] kiln.glsl.Value The counter in each round.

---Whether the statement has that jump, out of the loop that it is in.
---@param node kiln.glsl.Node
---@param jump "break"|"continue"
---@return boolean
local function has_jump(node, jump)
  local kind = node.kind
  if kind == "jump" then return node.text == jump end
  if kind ~= "block" and kind ~= "if" and (kind ~= "switch" or jump == "break") then
    return false
  end
  for _, child in ipairs(node) do
    if has_jump(child, jump) then return true end
  end
  return false
end

---@param node kiln.glsl.Node
---@param list kiln.glsl.Node[]
---@return kiln.glsl.Node[] list With each operand of the node's commas.
local function sequence(node, list)
  if node.kind == "binary" and node.text == "," then
    return sequence(node[2], sequence(node[1], list))
  end
  list[#list + 1] = node
  return list
end

---Takes the node that declares or changes the variable out of the list.
---@param list kiln.glsl.Node[]
---@param counter kiln.glsl.Binding
---@return kiln.glsl.Node?
local function take(list, counter)
  for i, node in ipairs(list) do
    local changed = node.changes and node.kind ~= "call" and node[1]
    if (node.kind == "declare" and node or changed or {}).binding == counter then
      return table.remove(list, i)
    end
  end
end

---For a loop after `#pragma unroll` whose counter is known in every round.
---@param scope kiln.glsl.Scope
---@param node kiln.glsl.Node
---@return kiln.glsl.Unrolling?, kiln.glsl.Node[]? The other declarations of its first clause.
function M.unroll(scope, node)
  local start, test, body = node[1], node[2], node[4]
  local counter = node.unrolled and start.kind == "block" and test[1] and test[1].binding
  if not counter or counter.assigned ~= 1 or counter.addressed or has_jump(body, "continue") then
    return nil
  end
  local T, others = counter.type, { table.unpack(start) }
  local breaks = has_jump(body, "break")
  local made = { counter = counter, steps = sequence(node[3], {}), breaks = breaks }
  local declared, step = take(others, counter), take(made.steps, counter)
  if not (declared and step and T.lanes == 1 and not T.real) then return nil end
  -- What these name must exist before the loop does.
  for _, other in ipairs(others) do
    scope.places[other.binding] = { type = other.binding.type, code = "" }
  end
  local op, first = step.text:sub(1, -2), declared[1]
  local value = first and first.kind ~= "list" and scope:value(first)
  while value and value.numbers and #made <= MOST_ROUNDS do
    value = convert.to(T, value)
    scope.places[counter] = places.holding(value)
    local holds = scope:truth(test)
    if holds == "false" and unit.rounds + #made <= MOST_IN_ALL then
      unit.rounds = unit.rounds + #made
      return made, others
    elseif holds ~= "true" then
      return nil
    end
    made[#made + 1] = value
    local by = step[2] and scope:value(step[2]) or values.literal(T, 1)
    value = op == "" and by or operators.binary(op, value, by)
  end
end

return M
