-- Statements of the tree, as lines.

local holders = require("targets.glsl.holders")
local initializers = require("targets.glsl.initializers")
local loops = require("targets.glsl.loops")
local places = require("targets.glsl.places")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")
local variables = require("targets.glsl.variables")

---@class kiln.glsl.Writer
---@field scope kiln.glsl.Scope
---@field lines string[]
---@field indent string
---@field cases? {of: kiln.glsl.Value, [integer]: string} A switch on 64 bits numbers its labels.
local Writer = {}
Writer.__index = Writer

---@param text string
---@param ... any If there are any, `text` is their format.
function Writer:line(text, ...)
  self.lines[#self.lines + 1] = self.indent .. (... and text:format(...) or text) .. "\n"
end

---Writes what goes between braces.
---@param node kiln.glsl.Node
function Writer:inside(node)
  local outer = self.indent
  self.indent = #outer < 64 and outer .. "  " or outer
  self:items(node)
  self.indent = outer
end

---Writes a statement, or those of a block.
---@param node kiln.glsl.Node
function Writer:items(node)
  for _, item in ipairs(node.kind == "block" and node or { node }) do
    self:statement(item)
  end
end

---@param node kiln.glsl.Node
---@return string
function Writer:test(node)
  if node.kind == "empty" then return "" end
  return values.bare(self.scope:truth(node))
end

---@type table<string, fun(writer: kiln.glsl.Writer, node: kiln.glsl.Node)>
local rules = {}

function rules.empty() end

function rules.block(writer, node)
  -- A statement with labels is a block too, and they must stay in their switch.
  if node[1] and node[1].kind == "label" then return writer:items(node) end
  writer:line("{")
  writer:inside(node)
  writer:line("}")
end

function rules.declare(writer, node)
  local binding, scope = assert(node.binding), writer.scope
  if binding.lasting then return end
  local place, lines = variables.declare(binding, node[1] and function(early)
    scope.places[binding] = early
    return initializers.read(binding.type, node[1], scope:evaluator())
  end)
  scope.places[binding] = place
  for _, line in ipairs(lines) do
    writer:line(line)
  end
end

-- A branch that is never taken may hold what GLSL lacks.
rules["if"] = function(writer, node)
  local opened = false
  for i = 1, #node, 2 do
    local test = node[i + 1] and writer:test(node[i]) or "true"
    if test ~= "false" then
      local head = test == "true" and "{" or ("if (%s) {"):format(test)
      writer:line(opened and "} else " .. head or head)
      writer:inside(node[i + 1] or node[i])
      opened = true
    end
    if test == "true" then break end
  end
  if opened then writer:line("}") end
end

rules["while"] = function(writer, node)
  writer:line("while (%s) {", writer:test(node[1]))
  writer:inside(node[2])
  writer:line("}")
end

-- SwiftShader goes wrong where a test at the end of a loop branches, so the test goes to its start.
rules["do"] = function(writer, node)
  local head, first = #writer.lines + 1, unit.name("kiln_first")
  writer:line("do {")
  writer:inside(node[1])
  if node[2].value then return writer:line("} while (%s);", writer:test(node[2])) end
  local form = "%sfor (bool %s = true; %s || (%s); %s = false) {\n"
  writer.lines[head] = form:format(writer.indent, first, first, writer:test(node[2]), first)
  writer:line("}")
end

---@param rounds kiln.glsl.Unrolling
---@param body kiln.glsl.Node
function Writer:rounds(rounds, body)
  if rounds.breaks then self:line("do {") end
  for _, value in ipairs(rounds) do
    self.scope.places[rounds.counter] = places.holding(value)
    self:items(body)
    for _, step in ipairs(rounds.steps) do
      self:statement(step)
    end
  end
  if rounds.breaks then self:line("} while (false);") end
end

rules["for"] = function(writer, node)
  local rounds, declarations = loops.unroll(writer.scope, node)
  for _, declaration in ipairs(declarations or {}) do
    writer:statement(declaration)
  end
  if rounds then return writer:rounds(rounds, node[4]) end
  local first = #writer.lines + 1
  writer:items(node[1])
  local start = #writer.lines == first and table.remove(writer.lines):match("^ *(.*)\n") or ";"
  local test = writer:test(node[2])
  local step = table.concat(writer.scope:effects(node[3], {}), ", ")
  writer:line("%sfor (%s %s; %s) {", node.unrolled and unit.unroll() or "", start, test, step)
  writer:inside(node[4])
  writer:line("}")
end

---@param node kiln.glsl.Node
---@param depth integer
---@return boolean
local function has_inner_label(node, depth)
  for _, child in ipairs(node) do
    local labelled = child.kind == "block" and child[1] and child[1].kind == "label"
    if child.kind == "label" and depth > 0 then return true end
    if child.kind ~= "switch" and has_inner_label(child, labelled and depth or depth + 1) then
      return true
    end
  end
  return false
end

function rules.switch(writer, node)
  local value, body = writer.scope:value(node[1]), node[2]
  if not body[1] or body[1].kind ~= "label" or has_inner_label(body, 0) then
    unit.refuse("a switch must start with a label, and have none in an inner block")
  end
  local outer, head, effects = writer.cases, #writer.lines + 1, {}
  writer.cases = value.type.bits == 64 and { of = values.keep(effects, value) } or nil
  writer:line("")
  writer:inside(body)
  if writer.cases then
    value = values.after(effects, values.new(types.all.int, "(%s-1)", table.concat(writer.cases)))
  end
  local chosen = values.bare(places.fit(types.all.int, value).code)
  writer.lines[head], writer.cases = ("%sswitch (%s) {\n"):format(writer.indent, chosen), outer
  writer:line("  break;")
  writer:line("}")
end

function rules.label(writer, node)
  if node.text == "default" then writer:line("default:") end
  if not node[1] then return end
  local cases = writer.cases
  local label =
    places.fit(cases and cases.of.type or types.all.int, writer.scope:value(node[1])).code
  if cases then
    table.insert(cases, ("%s == %s ? %d : "):format(cases.of.code, label, #cases + 1))
  end
  writer:line("case %s:", cases and #cases or label)
end

function rules.jump(writer, node)
  local scope = writer.scope
  if node.text == "goto" then unit.refuse("there is no goto") end
  if node[1] and scope.result.kind ~= "void" then
    local value = places.fit(scope.result, scope:value(node[1]))
    holders.hold(scope, value)
    return writer:line("return %s;", values.bare(value.code))
  end
  if node[1] then writer:statement(node[1]) end
  writer:line(node.text .. ";")
end

---@param node kiln.glsl.Node
function Writer:statement(node)
  if node.at ~= 0 then unit.at = node.at end
  if rules[node.kind] then return rules[node.kind](self, node) end
  for _, effect in ipairs(self.scope:effects(node, {})) do
    self:line(effect .. ";")
  end
end

---The lines of a function's body, after some others.
---@param scope kiln.glsl.Scope
---@param first string[]
---@param body kiln.glsl.Node
---@return string
return function(scope, first, body)
  local self = setmetatable({ scope = scope, lines = {}, indent = "  " }, Writer)
  for _, line in ipairs(first) do
    self:line(line)
  end
  self:items(body)
  return table.concat(self.lines)
end
