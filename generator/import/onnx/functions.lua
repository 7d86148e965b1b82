-- Replaces each call of a model's own function by the function's nodes, so that patterns and
-- folding reach across calls.
local Refusals = require("common.refusals")
local check = require("common.check")
local list = require("onnx.list")
local registry = require("onnx.registry")

local MAX_DEPTH = 64
local MAX_NAME = 120

---One use of a function.
---@class onnx.Call
---@field body table The function.
---@field caller? onnx.Call
---@field depth integer
---@field name string
---@field names table<string, string> What the graph calls each of the function's values.
---@field attributes table<string, table> Those given, and the defaults.
---@field opsets onnx.Opsets

---@class onnx.Functions
---@field bodies table<string, table>
---@field opsets onnx.Opsets The model's.
---@field taken table<string, integer> The last number that was tried after each value's name.
---@field made integer Nodes that calls have given.
local Functions = { MAX_NODES = 100000 }
Functions.__index = Functions

local function key(message, name)
  return table.concat({ registry.domain(message), name or "", message.overload or "" }, "\0")
end

---@param model table
---@return onnx.Functions
function Functions.new(model)
  local bodies = {}
  for _, body in ipairs(model.functions) do
    check(not bodies[key(body, body.name)], "the function '%s' is defined twice", body.name)
    bodies[key(body, body.name)] = body
  end
  local fields = { bodies = bodies, opsets = registry.opsets(model.opsets), taken = {}, made = 0 }
  return setmetatable(fields, Functions)
end

local function with(message, changes) return setmetatable(changes, { __index = message }) end

---@param call? onnx.Call
---@param name? string
---@return string? # The graph's name for a value of the call.
function Functions:renamed(call, name)
  if not call or not name or name == "" then return name end
  if not call.names[name] then
    local stem = Refusals.shortened(call.name .. "/" .. name, MAX_NAME)
    local fresh = stem
    while self.taken[fresh] do
      self.taken[stem] = self.taken[stem] + 1
      fresh = stem .. "." .. self.taken[stem]
    end
    self.taken[fresh], call.names[name] = 1, fresh
  end
  return call.names[name]
end

---A reference to an attribute that is not given, and has no default, is left out.
---@param call onnx.Call
local function resolved(attributes, call)
  local result = {}
  for _, attribute in ipairs(attributes) do
    if (attribute.reference or "") == "" then
      table.insert(result, with(attribute, { call = call }))
    elseif call.attributes[attribute.reference] then
      table.insert(result, with(call.attributes[attribute.reference], { name = attribute.name }))
    end
  end
  return result
end

---@param call onnx.Call
---@return table # A node of the function, as it is in this call.
function Functions:instance(node, call)
  self.made = self.made + 1
  check(self.made <= self.MAX_NODES, "the functions expand to more than %d nodes", self.MAX_NODES)
  local function renamed(name) return self:renamed(call, name) end
  local named = (node.name or "") ~= ""
  return with(node, {
    name = named and Refusals.shortened(call.name .. "/" .. node.name, MAX_NAME) or "",
    inputs = list.map(node.inputs, renamed),
    outputs = list.map(node.outputs, renamed),
    attributes = resolved(node.attributes, call),
    opsets = call.opsets,
  })
end

---@param caller? onnx.Call
---@return onnx.Call
function Functions:enter(body, node, caller)
  local outer = caller
  while outer do
    check(outer.body ~= body, "the function '%s' calls itself", body.name)
    outer = outer.caller
  end
  local depth = caller and caller.depth + 1 or 1
  check(depth <= MAX_DEPTH, "functions are nested more than %d deep", MAX_DEPTH)
  local fits = #node.inputs <= #body.inputs and #node.outputs <= #body.outputs
  check(fits, "a call of the function '%s' has too many inputs or outputs", body.name)
  local call = { body = body, caller = caller, depth = depth, names = {}, attributes = {} }
  call.name = (node.name or "") ~= "" and node.name or body.name or ""
  call.opsets = with(self.opsets, registry.opsets(body.opsets))
  for i, name in ipairs(body.inputs) do
    call.names[name] = node.inputs[i] or ""
  end
  for _, attribute in ipairs(list.join(body.defaults, node.attributes)) do
    call.attributes[attribute.name or ""] = attribute
  end
  return call
end

---@param call? onnx.Call What the nodes are part of.
---@param result table[] Gets them, with no calls left.
function Functions:expand(nodes, call, result)
  for _, source in ipairs(nodes) do
    local node = call and self:instance(source, call) or source
    local body = not registry.entry(node) and self.bodies[key(node, node.op_type)]
    if body then
      local inner = self:enter(body, node, call)
      self:expand(body.nodes, inner, result)
      -- A function may give back an input, or one value twice.
      for i, output in ipairs(node.outputs) do
        local inputs = { self:renamed(inner, body.outputs[i]) }
        local link = { op_type = "Identity", name = node.name, attributes = {} }
        link.inputs, link.outputs, link.opsets = inputs, { output }, { [""] = 1 }
        if output ~= "" then table.insert(result, link) end
      end
    else
      table.insert(result, node)
    end
  end
  return result
end

---@param graph table The model's, or a branch.
---@param call? onnx.Call What the branch is part of.
---@return table # The same with no calls. A node that came from a function has its `opsets`.
function Functions:inline(graph, call)
  if not next(self.bodies) then return graph end
  local function reserve(name) self.taken[name] = self.taken[name] or 1 end
  for _, node in ipairs(graph.nodes) do
    list.map(list.join(node.inputs, node.outputs), reserve)
  end
  local result = {}
  for _, field in ipairs({ "inputs", "initializers", "outputs" }) do
    result[field] = list.map(graph[field], function(named)
      reserve(named.name or "")
      return with(named, { name = self:renamed(call, named.name) })
    end)
  end
  result.nodes = self:expand(graph.nodes, call, {})
  return with(graph, result)
end

return Functions
