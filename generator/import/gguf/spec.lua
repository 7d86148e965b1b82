-- The pipeline being made, and its text.
local yaml = require("common.yaml")

---Keys and values in turn, which keeps their order. A key whose value is nil is left out.
---@alias gguf.Pairs any[]

---@class gguf.Spec
---@field state string[] Lines.
---@field steps string[] Lines.
local Spec = {}
Spec.__index = Spec

local HEAD = [[
%s
kiln: 1
pipeline: %s
doc: Adds tokens to the cache, and gives the logits of the one that follows them.
precision: f32
weights: %s
dims:
  count: {max: %d}
inputs:
  tokens: {type: tensor, of: int, shape: [count], doc: 'A whole prompt, or one token.'}
  position: {type: int, default: 0, doc: How many tokens of the cache come before these.}
require:
  - {check: position >= 0, message: position cannot be negative}
  - {check: position + count <= %d, message: position and tokens must fit in the context of %d}
state:
%s
steps:
%s
outputs: [logits]
]]

---@return gguf.Spec
function Spec.new() return setmetatable({ state = {}, steps = {} }, Spec) end

---@param entries gguf.Pairs
---@return string
local function flow(entries)
  local parts, at = {}, 1
  while entries[at] do
    local key, value = entries[at], entries[at + 1]
    if value ~= nil then parts[#parts + 1] = key .. ": " .. yaml.value(value) end
    at = at + 2
  end
  return table.concat(parts, ", ")
end

---@param name string
---@param shape integer[]
---@return string name
function Spec:cache(name, shape)
  table.insert(self.state, ("  %s: {of: half, shape: %s}"):format(name, yaml.value(shape)))
  return name
end

---@param text string
function Spec:comment(text) table.insert(self.steps, "  # " .. text) end

---@param op string A standard one.
---@param name string Of the step, and of its result.
---@param with gguf.Pairs
---@param params gguf.Pairs?
---@return string name
function Spec:step(op, name, with, params)
  local lines = self.steps
  table.insert(lines, ("  - name: %s\n    op: std/%s"):format(name, op))
  if params then table.insert(lines, ("    params: {%s}"):format(flow(params))) end
  table.insert(lines, ("    with: {%s, dst: %s}"):format(flow(with), name))
  return name
end

---@param request gguf.Request
---@param model gguf.Model
---@return string
function Spec:render(request, model)
  local name, weights = yaml.value(request.name), yaml.value(request.weights)
  local context = model.context
  local state, steps = table.concat(self.state, "\n"), table.concat(self.steps, "\n")
  return HEAD:format(yaml.banner, name, weights, model.prompt, context, context, state, steps)
end

return Spec
