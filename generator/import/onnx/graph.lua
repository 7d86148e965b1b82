-- Converts a graph node by node. After a refusal it goes on, to find the others.
local Functions = require("onnx.functions")
local check = require("common.check")
local convert_entry = require("onnx.varying")
local list = require("onnx.list")
local native = require("onnx.native")
local operator = require("onnx.operator")
local patterns = require("onnx.patterns")
local proto = require("onnx.proto")
local registry = require("onnx.registry")

local MAX_NODES = Functions.MAX_NODES
local MAX_DEPTH = 16 -- Of branches inside branches.

---@class onnx.Scope
---@field values table<string, onnx.Value|false> False: what makes it was refused.
---@field makers table<string, onnx.Origin> The node that gives each value.
---@field functions onnx.Functions
---@field depth integer
---@field dims onnx.Dims
---@field refusals common.Refusals
---@field pipeline onnx.Pipeline

local M = {}

---An empty name stands for an optional input or output that is left out.
local function named(names)
  return list.filter(names, function(name) return name ~= "" end)
end

local function node_name(node)
  return node.name ~= "" and node.name or named(node.outputs)[1] or ""
end

---@return table[] # Each after those that it uses, and otherwise in the model's order.
local function sorted(nodes, values)
  check(#nodes <= MAX_NODES, "the graph has more than %d nodes", MAX_NODES)
  local makers, state, result = {}, {}, {}
  for _, node in ipairs(nodes) do
    for _, name in ipairs(named(node.outputs)) do
      check(not makers[name] and rawget(values, name) == nil, "'%s' is defined twice", name)
      makers[name] = node
    end
  end
  local function visit(node)
    if state[node] == "done" then return end
    check(not state[node], "the graph has a cycle through the node '%s'", node_name(node))
    state[node] = "open"
    for _, name in ipairs(node.inputs) do
      if makers[name] then visit(makers[name]) end
    end
    state[node] = "done"
    result[#result + 1] = node
  end
  list.map(nodes, visit)
  return result
end

---@param ignored table<string, any> Operators that do not count.
local function count_uses(graph, ignored)
  local uses = {}
  local function use(name) uses[name] = (uses[name] or 0) + 1 end
  for _, node in ipairs(graph.nodes) do
    if not ignored[node.op_type] then list.map(node.inputs, use) end
  end
  list.map(graph.outputs, function(output) use(output.name or "") end)
  return uses
end

---@param scope onnx.Scope
---@return onnx.Value|false
function M.lookup(scope, name)
  check(scope.values[name] ~= nil, "nothing defines '%s'", name)
  return scope.values[name]
end

---@param attribute {g: userdata, call: onnx.Call?}
local function convert_branch(scope, attribute)
  check(scope.depth < MAX_DEPTH, "branches are nested more than %d deep", MAX_DEPTH)
  local graph = check(native.decode_graph(attribute.g), "a branch is damaged")
  graph = scope.functions:inline(graph, attribute.call)
  local values = setmetatable({}, { __index = scope.values })
  local inner = setmetatable({ values = values, depth = scope.depth + 1 }, { __index = scope })
  M.load_initializers(inner, graph)
  M.convert(inner, graph)
  return list.map(
    graph.outputs,
    function(output) return check(M.lookup(inner, output.name or ""), "its branch was refused") end
  )
end

---@return onnx.Value[]? # Nil if an input was refused.
local function convert_node(scope, source, uses)
  local entry, op_type, opset = registry.find(source, source.opsets or scope.functions.opsets)
  local node = operator.attributes(entry, list.map(source.attributes, proto.attribute))
  node.op_type, node.opset, node.output_count = op_type, node.opset or opset, #source.outputs
  node.inputs, node.alone = {}, {}
  node.more_outputs = #named(list.part(source.outputs, 2)) > 0
  node.wanted = list.map(source.outputs, function(name) return name ~= "" and uses[name] ~= nil end)
  node.branch = function(attribute) return convert_branch(scope, attribute) end
  for i, name in ipairs(source.inputs) do
    if name ~= "" then node.inputs[i] = M.lookup(scope, name) end
    if node.inputs[i] == false then
      scope.refusals.unchecked = scope.refusals.unchecked + 1
      return nil
    end
    node.alone[i] = uses[name] == 1
  end
  operator.check_inputs(entry, node.inputs, source.inputs)

  local outputs = convert_entry(entry, node, #source.inputs, scope.dims)
  for i, name in ipairs(source.outputs) do
    check(outputs[i] or name == "" or not uses[name], "output %d ('%s') is not supported", i, name)
  end
  local is_new = outputs[1] and outputs[1] ~= node.inputs[1]
  if is_new and outputs[1].tensor and not outputs[1].origin then
    outputs[1].origin = node
    outputs[1] = patterns.simplest(outputs[1])
  end
  return outputs
end

---@param scope onnx.Scope
function M.load_initializers(scope, graph)
  check(#graph.sparse_initializers == 0, "sparse initializers are not supported")
  for _, tensor in ipairs(graph.initializers) do
    local name = tensor.name or ""
    check(rawget(scope.values, name) == nil, "'%s' is defined twice", name)
    local ok, value = pcall(proto.tensor, tensor)
    check(ok, "the initializer '%s': %s", name, value)
    local constant = value.wide or value
    constant.label = name
    scope.values[name] = value
  end
end

local function note_origin(scope, node)
  local origin = { name = node_name(node), results = {}, readers = {} }
  for _, input in ipairs(node.inputs) do
    if scope.makers[input] then table.insert(scope.makers[input].readers, origin) end
  end
  for _, output in ipairs(named(node.outputs)) do
    scope.makers[output] = origin
    local value = scope.values[output]
    if value and value.tensor then table.insert(origin.results, value.tensor) end
  end
  table.insert(scope.pipeline.nodes, origin)
end

---Adds the value of every node's outputs to the scope.
---@param scope onnx.Scope
function M.convert(scope, graph)
  local uses, reads = count_uses(graph, {}), count_uses(graph, list.set("Shape Size"))
  for _, node in ipairs(sorted(graph.nodes, scope.values)) do
    local name = node_name(node)
    local outputs =
      scope.refusals:try(node.op_type or "node", name, convert_node, scope, node, uses)
    for i, output in ipairs(node.outputs) do
      local value = outputs and output ~= "" and outputs[i]
      if output ~= "" and (value or not outputs) then scope.values[output] = value or false end
      if value then
        -- A node that gives back its input, as Identity does, leaves its own readers in its place.
        value.readers = (value.readers or 1) - 1 + (reads[output] or 0)
        local named_thing = value.tensor or value
        named_thing.label = named_thing.label or output
        if value.tensor then scope.pipeline:schedule(value.tensor, name) end
      end
    end
    note_origin(scope, node)
  end
end

return M
