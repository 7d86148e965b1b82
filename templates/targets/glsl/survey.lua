-- What the translation must know beforehand: which variables are assigned or need an address, and
-- which expressions have effects.

local M = {}

---The variable that this is, or is a part of.
---@param node kiln.glsl.Node
---@return kiln.glsl.Binding|table
local function variable_of(node)
  while
    node[1]
    and (node.kind == "member" or node.kind == "swizzle" or node.kind == "index")
    and not node.arrow
    and node[1].type.kind ~= "pointer"
  do
    node = node[1]
  end
  return node.kind == "name" and node.binding or {}
end

---@param node kiln.glsl.Node
---@param indexed? boolean It is what an index applies to.
local function walk(node, indexed)
  local kind, text = node.kind, node.text
  local steps = (kind == "unary" or kind == "postfix") and (text == "++" or text == "--")
  if node.type.kind == "array" and not indexed then variable_of(node).addressed = true end
  if node[1] and (kind == "unary" and text == "&" or kind == "member" and node[1].type.union) then
    variable_of(node[1]).addressed = true
  elseif node[1] and (kind == "assign" or steps) then
    local variable = variable_of(node[1])
    variable.assigned = (variable.assigned or 0) + 1
  end
  if node.binding and node.binding.defined then M.binding(node.binding) end
  node.changes = kind == "assign" or steps or kind == "call"
  for i, child in ipairs(node) do
    walk(child, kind == "index" and i == 1)
    node.changes = node.changes or child.changes
  end
end

---Marks the nodes and bindings of a function, and of all that it names.
---@param binding kiln.glsl.Binding
function M.binding(binding)
  if binding.surveyed then return end
  binding.surveyed = true
  walk(binding.defined)
end

return M
