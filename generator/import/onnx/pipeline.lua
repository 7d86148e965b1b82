-- The pipeline being made: orders its steps, names its tensors, and writes it as YAML.
local Tensor = require("onnx.tensor")
local check = require("common.check")
local choose_floats = require("onnx.floats")
local find_forced = require("onnx.forced")
local join_siblings = require("onnx.siblings")
local list = require("onnx.list")
local safetensors = require("onnx.safetensors")
local tie_weights = require("onnx.ties")
local yaml = require("common.yaml")

---@class onnx.Pipeline
---@field dims onnx.Dim[]
---@field inputs {name: string, tensor: onnx.Tensor}[]
---@field outputs {name: string, tensor: onnx.Tensor}[]
---@field made onnx.Tensor[] The result of each step, in order.
---@field nodes onnx.Origin[]
local Pipeline = {}
Pipeline.__index = Pipeline

local MAX_NAME = 250
local MAX_STEPS = 10000 -- The generator's own limit.

---@return onnx.Pipeline
function Pipeline.new()
  return setmetatable({ dims = {}, inputs = {}, outputs = {}, made = {}, nodes = {} }, Pipeline)
end

local function port(name, tensor)
  local valid = name ~= "" and #name <= MAX_NAME and utf8.len(name)
  check(valid, "a name must be UTF-8 text of 1 to %d bytes", MAX_NAME)
  return { name = name, tensor = tensor }
end

function Pipeline:add_input(name, tensor) table.insert(self.inputs, port(name, tensor)) end

function Pipeline:add_output(name, tensor)
  for _, output in ipairs(self.outputs) do
    if output.name == name then return end
  end
  table.insert(self.outputs, port(name, tensor))
  self:schedule(tensor, name)
end

---Appends the steps that a tensor needs and that have no place yet.
---@param tensor onnx.Tensor
---@param node string The node that they stand for.
function Pipeline:schedule(tensor, node)
  local step = tensor.step
  if not step or step.position then return end
  for _, key in ipairs(Tensor.operands(step)) do
    self:schedule(step.with[key], node)
  end
  table.insert(self.made, tensor)
  step.node, step.position = node, #self.made
end

---@return onnx.Tensor[] # The results of the steps that some output depends on.
local function live_steps(self)
  local live = {}
  for _, output in ipairs(self.outputs) do
    live[output.tensor] = true
  end
  for i = #self.made, 1, -1 do
    local step = self.made[i].step
    for _, key in ipairs(live[self.made[i]] and Tensor.operands(step) or {}) do
      live[step.with[key]] = true
    end
  end
  return list.filter(self.made, function(tensor) return live[tensor] end)
end

---@param outputs onnx.Tensor[]
local function rewrite_steps(self, outputs)
  local steps = live_steps(self)
  tie_weights(steps)
  join_siblings(steps, outputs)
  self.made = {}
  for _, tensor in ipairs(steps) do
    tensor.step.position = nil
    self:schedule(tensor, tensor.step.node)
  end
end

---@param taken table<string, integer> The last number that was tried after each name.
---@return string # Plain enough for JSON and YAML, and never to be mistaken for a number.
local function fresh_name(taken, wish)
  local stem = wish:sub(-MAX_NAME // 2):gsub("[^%w_./:-]", "_")
  if not stem:match("^[%a_/]") or stem == "__metadata__" then stem = "v" .. stem end
  local name = stem
  while taken[name] do
    taken[stem] = taken[stem] + 1
    name = stem .. "." .. taken[stem]
  end
  taken[name] = 1
  return name
end

---Gives each padded tensor that is used an output beside it, NAME_count.
local function add_counts(self)
  local taken = {}
  for _, given in ipairs(list.join(self.inputs, self.outputs)) do
    taken[given.name] = 1
  end
  for _, tensor in ipairs(live_steps(self)) do
    local count = tensor.filled_rows
    if count then self:add_output(fresh_name(taken, tensor.label .. "_count"), count) end
  end
end

---@return table<onnx.Tensor, string> names
---@return onnx.Tensor[] weights
local function name_tensors(self, steps)
  local names, taken, weights = {}, {}, {}
  for _, dim in ipairs(self.dims) do
    taken[dim.name] = 1
  end
  for _, input in ipairs(self.inputs) do
    names[input.tensor], taken[input.name] = input.name, 1
  end
  for _, output in ipairs(self.outputs) do
    if output.tensor.step and not taken[output.name] then
      names[output.tensor] = names[output.tensor] or output.name
    end
    taken[output.name] = 1
  end
  local function name(tensor, wish)
    if names[tensor] then return end
    names[tensor] = fresh_name(taken, tensor.label or wish)
    if tensor.array then table.insert(weights, tensor) end
  end
  for _, tensor in ipairs(steps) do
    local step = tensor.step
    for _, key in ipairs(Tensor.operands(step)) do
      name(step.with[key], step.node .. "." .. key)
    end
    name(tensor, step.node .. "." .. step.op)
  end
  for _, output in ipairs(self.outputs) do
    name(output.tensor, output.name)
  end
  return names, weights
end

---@return table<onnx.Tensor, string> # Each step's own, by its result. `--f32` changes none.
local function name_steps(steps)
  local names, taken = {}, {}
  for _, tensor in ipairs(steps) do
    local step = tensor.step
    names[tensor] = fresh_name(taken, tensor.label and step.node or step.node .. "." .. step.op)
  end
  return names
end

-- A float tensor has no `of`, so that the precision governs it.
local function element_type(tensor) return tensor.type ~= "float" and tensor.type or nil end

---@return string? # The `of` of a step's result, where the step would not give that by itself.
local function result_type(tensor, in_f32, stays_float)
  if tensor.step.typed then return stays_float and "float" or element_type(tensor) or "FLT" end
  return in_f32 and not stays_float and tensor:is_real() and "FLT" or nil
end

local function bindings(tensor, names, of)
  local with, operands = tensor.step.with, Tensor.operands(tensor.step)
  local keys = list.join({ "src", "condition" }, operands, list.sorted_keys(with))
  local result, seen = {}, {}
  for _, key in ipairs(keys) do
    if with[key] ~= nil and not seen[key] then
      seen[key] = true
      result[#result + 1] = key .. ": " .. yaml.value(names[with[key]] or with[key])
    end
  end
  local dst = yaml.value(names[tensor])
  if of then dst = ("{name: %s, of: %s}"):format(dst, of) end
  return table.concat(result, ", ") .. ", dst: " .. dst
end

---@param name string
---@param f32_steps string[] Names of steps, nodes or inputs.
---@return string yaml
---@return string header
---@return onnx.Array[] arrays
function Pipeline:render(name, f32_steps)
  add_counts(self)
  local results = list.map(self.outputs, function(output) return output.tensor end)
  rewrite_steps(self, results)
  local steps = live_steps(self)
  check(#steps <= MAX_STEPS, "the model needs %d steps; the limit is %d", #steps, MAX_STEPS)
  local names, weights = name_tensors(self, steps)
  local step_names = name_steps(steps)
  local forced = find_forced(f32_steps, step_names, steps, self.nodes, self.inputs)
  local in_f32, floats, float_outputs = choose_floats(steps, forced, results)
  local lines = { yaml.banner, "kiln: 1", "pipeline: " .. yaml.value(name) }
  local function add(format, ...) lines[#lines + 1] = format:format(...) end

  if #weights > 0 then add("weights: model.safetensors") end
  if #self.dims > 0 then add("dims:") end
  for _, dim in ipairs(self.dims) do
    local multiple = dim.multiple > 1 and ", multiple: " .. dim.multiple or ""
    add("  %s: {min: %d, max: %d%s}", yaml.value(dim.name), dim.min, dim.max, multiple)
  end
  add(#self.inputs > 0 and "inputs:" or "inputs: {}")
  for _, input in ipairs(self.inputs) do
    local tensor, of = input.tensor, forced[input.tensor] and "float" or element_type(input.tensor)
    local extra = (of and ", of: " .. of or "") .. (#tensor.shape == 5 and ", axes: bdhwc" or "")
    local shape = yaml.value(tensor.shape)
    add("  %s: {type: tensor, shape: %s%s}", yaml.value(input.name), shape, extra)
  end
  add(#steps > 0 and "steps:" or "steps: []")
  for _, tensor in ipairs(steps) do
    local of = result_type(tensor, in_f32[tensor], floats[tensor])
    add("  - name: %s", yaml.value(step_names[tensor]))
    add("    op: std/%s # Gives %s.", tensor.step.op, list.text(tensor.shape))
    if in_f32[tensor] then add("    precision: f32") end
    add("    with: {%s}", bindings(tensor, names, of))
  end
  add("outputs:")
  for _, output in ipairs(self.outputs) do
    local value, of = yaml.value(names[output.tensor]), element_type(output.tensor)
    of = of or floats[output.tensor] and not float_outputs[output.tensor] and "FLT" or nil
    if of then value = ("{value: %s, of: %s}"):format(value, of) end
    add("  %s: %s # %s", yaml.value(output.name), value, list.text(output.tensor.shape))
  end
  return table.concat(lines, "\n") .. "\n", safetensors(weights, names)
end

return Pipeline
