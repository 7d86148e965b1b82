-- Statements of the tree, as lines.

local initializers = require("targets.glsl.initializers")
local loops = require("targets.glsl.loops")
local places = require("targets.glsl.places")
local pointers = require("targets.glsl.pointers")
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
function Writer:test(node) return node.kind == "empty" and "" or values.bare(self.scope:truth(node)) end

---@type table<string, fun(self: kiln.glsl.Writer, node: kiln.glsl.Node)>
local rules = {}

function rules.empty() end

function rules.block(self, node)
  -- A statement with labels is a block too, and they must stay in their switch.
  if node[1] and node[1].kind == "label" then return self:items(node) end
  self:line("{")
  self:inside(node)
  self:line("}")
end

function rules.declare(self, node)
  local binding, scope = assert(node.binding), self.scope
  if binding.lasting then return end
  local place, lines = variables.declare(binding, node[1] and function(early)
    scope.places[binding] = early
    return initializers.read(binding.type, node[1], scope:evaluator())
  end)
  scope.places[binding] = place
  for _, line in ipairs(lines) do
    self:line(line)
  end
end

-- A branch that is never taken may hold what GLSL lacks.
rules["if"] = function(self, node)
  local opened = false
  for i = 1, #node, 2 do
    local test = node[i + 1] and self:test(node[i]) or "true"
    if test ~= "false" then
      local head = test == "true" and "{" or ("if (%s) {"):format(test)
      self:line(opened and "} else " .. head or head)
      self:inside(node[i + 1] or node[i])
      opened = true
    end
    if test == "true" then break end
  end
  if opened then self:line("}") end
end

rules["while"] = function(self, node)
  self:line("while (%s) {", self:test(node[1]))
  self:inside(node[2])
  self:line("}")
end

-- SwiftShader goes wrong where a test at the end of a loop branches, so the test goes to its start.
rules["do"] = function(self, node)
  local head, first = #self.lines + 1, unit.name("kiln_first")
  self:line("do {")
  self:inside(node[1])
  if node[2].value then return self:line("} while (%s);", self:test(node[2])) end
  local form = "%sfor (bool %s = true; %s || (%s); %s = false) {\n"
  self.lines[head] = form:format(self.indent, first, first, self:test(node[2]), first)
  self:line("}")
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

rules["for"] = function(self, node)
  local rounds, declarations = loops.unroll(self.scope, node)
  for _, declaration in ipairs(declarations or {}) do
    self:statement(declaration)
  end
  if rounds then return self:rounds(rounds, node[4]) end
  local first = #self.lines + 1
  self:items(node[1])
  local start = #self.lines == first and table.remove(self.lines):match("^ *(.*)\n") or ";"
  local test = self:test(node[2])
  local step = table.concat(self.scope:effects(node[3], {}), ", ")
  self:line("%sfor (%s %s; %s) {", node.unrolled and unit.unroll() or "", start, test, step)
  self:inside(node[4])
  self:line("}")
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

function rules.switch(self, node)
  local value, body = self.scope:value(node[1]), node[2]
  if not body[1] or body[1].kind ~= "label" or has_inner_label(body, 0) then
    unit.refuse("a switch must start with a label, and have none in an inner block")
  end
  local outer, head, effects = self.cases, #self.lines + 1, {}
  self.cases = value.type.bits == 64 and { of = values.keep(effects, value) } or nil
  self:line("")
  self:inside(body)
  if self.cases then
    value = values.after(effects, values.new(types.all.int, "(%s-1)", table.concat(self.cases)))
  end
  local chosen = values.bare(places.fit(types.all.int, value).code)
  self.lines[head], self.cases = ("%sswitch (%s) {\n"):format(self.indent, chosen), outer
  self:line("  break;")
  self:line("}")
end

function rules.label(self, node)
  if node.text == "default" then self:line("default:") end
  if not node[1] then return end
  local cases = self.cases
  local label = places.fit(cases and cases.of.type or types.all.int, self.scope:value(node[1])).code
  if cases then
    table.insert(cases, ("%s == %s ? %d : "):format(cases.of.code, label, #cases + 1))
  end
  self:line("case %s:", cases and #cases or label)
end

function rules.jump(self, node)
  local scope = self.scope
  if node.text == "goto" then unit.refuse("there is no goto") end
  if node[1] and scope.result.kind ~= "void" then
    local value = places.fit(scope.result, scope:value(node[1]))
    pointers.hold(scope, value)
    return self:line("return %s;", values.bare(value.code))
  end
  if node[1] then self:statement(node[1]) end
  self:line(node.text .. ";")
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
