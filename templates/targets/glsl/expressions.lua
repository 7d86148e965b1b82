-- Expressions of the tree, as values, places and effects.

local builtins = require("targets.glsl.builtins")
local convert = require("targets.glsl.convert")
local holders = require("targets.glsl.holders")
local initializers = require("targets.glsl.initializers")
local operators = require("targets.glsl.operators")
local places = require("targets.glsl.places")
local pointers = require("targets.glsl.pointers")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")
local variables = require("targets.glsl.variables")

local all = types.all

---One function as it is being written.
---@class kiln.glsl.Scope: kiln.glsl.Holder
---@field places table<kiln.glsl.Binding, kiln.glsl.Place>
---@field result kiln.glsl.Type
---@field call fun(called: kiln.glsl.Binding, arguments: kiln.glsl.Value[]): kiln.glsl.Value
local Scope = {}
Scope.__index = Scope

---@param T kiln.glsl.Type
---@param name string
---@return integer[]
local function lanes_named(T, name)
  local half, lanes = (T.lanes + 1) // 2, {}
  local run = ({ lo = { 0, 1 }, hi = { half, 1 }, even = { 0, 2 }, odd = { 1, 2 } })[name]
  local digits = name:match("^[sS](.+)")
  for i = 1, run and half or #(digits or name) do
    local letter = (digits or name):sub(i, i)
    lanes[i] = run and run[1] + (i - 1) * run[2]
      or digits and tonumber(letter, 16)
      or (("xyzwrgba"):find(letter) - 1) % 4
  end
  return lanes
end

---Members of a record with no name count as those of the record around it.
---@param whole kiln.glsl.Place
---@param name string
---@return kiln.glsl.Place?
local function find_member(whole, name)
  for _, member in ipairs(whole.type.members) do
    if member.name == name then return places.member(whole, member) end
    local inner = not member.name and find_member(places.member(whole, member), name)
    if inner then return inner end
  end
end

---Refuses a node that cannot have a value, naming the first cause.
---@param node kiln.glsl.Node
local function vet(node)
  if node.at ~= 0 then unit.at = node.at end
  if node.kind == "opaque" then
    local lacking = {
      ["("] = "there is no block as an expression, ({ ... })",
      [":"] = "there is no '?:' without its middle",
    }
    unit.refuse(lacking[node.text] or "there is no assembly")
  elseif node.kind == "name" and not node.binding and not node.value then
    unit.refuse("there is no '%s'", node.text)
  elseif types.is_known(node.type) then
    return
  end
  local name = node.kind == "call" and node[1].text
  if name and not node.binding and not builtins.has(name) then
    unit.refuse("there is no '%s'", name)
  end
  for i = name and 2 or 1, node.kind == "list" and 0 or #node do
    vet(node[i])
  end
  if node.at ~= 0 then unit.at = node.at end
  types.expect_known(node.type, name or node.text)
end

---@param node kiln.glsl.Node
---@param effects? string[] For a place that will be used twice: gets what must happen only once.
---@return kiln.glsl.Place
function Scope:place(node, effects)
  ---@param operand kiln.glsl.Node
  ---@return kiln.glsl.Value
  local function value(operand)
    local made = self:value(operand)
    return effects and operand.changes and values.keep(effects, made) or made
  end
  vet(node)
  local kind, binding = node.kind, node.binding
  if kind == "name" and binding then
    return self.places[binding]
      or unit.once(binding, function() return variables.lasting(binding, self:evaluator()) end)
  elseif kind == "unary" and node.text == "*" then
    return places.at(value(node[1]))
  elseif kind == "index" then
    local base, index = node[1], node[2]
    if base.type.lanes == 1 then
      base, index = index, base
    end
    if base.type.kind == "pointer" then
      return places.at(pointers.add(value(base), value(index)))
    end
    return places.element(self:place(base, effects), value(index))
  elseif kind == "list" then
    local contents = initializers.read(node.type, node, self:evaluator())
    return variables.unnamed(node.type, contents, effects)
  elseif kind ~= "member" and kind ~= "swizzle" then
    if variables.has_union(node.type) then
      return variables.unnamed(node.type, { value = self:value(node) }, effects)
    end
    return places.holding(value(node))
  end
  local whole = node.arrow and places.at(value(node[1])) or self:place(node[1], effects)
  if kind == "member" then return assert(find_member(whole, node.text)) end
  local lanes = lanes_named(whole.type, node.text)
  -- The half of a vector of three that is past its end may hold anything.
  if lanes[#lanes] >= whole.type.lanes then lanes[#lanes] = lanes[#lanes - 1] end
  return places.lanes(whole, lanes)
end

---@return kiln.glsl.Evaluate
function Scope:evaluator()
  return function(node) return self:value(node) end
end

---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return kiln.glsl.Value
local function apply(op, a, b)
  if a.type.lanes and b.type.lanes then return operators.binary(op, a, b) end
  if op == "+" and a.type.lanes then return pointers.add(b, a) end
  if (op == "+" or op == "-") and b.type.lanes then
    return pointers.add(a, b, op == "-" and -1 or 1)
  end
  if (op == "==" or op == "!=") and (a.null or b.null or a.numbers or b.numbers) then
    return operators.binary(op, places.tested(a), places.tested(b))
  end
  if not a.root or a.root ~= b.root then
    unit.refuse("'%s' can only take pointers into the same array", op)
  end
  local to = a.type.of
  local size = math.min(to.alignment, b.type.of.alignment)
  local result = operators.binary(op, pointers.index(a, size), pointers.index(b, size))
  if op ~= "-" or to.size == size then return result end
  return operators.binary("/", result, values.literal(all.int, to.size // size))
end

---An assignment, or a step by one.
---@param node kiln.glsl.Node
---@param effects string[]
---@param wanted? boolean
---@return kiln.glsl.Value
function Scope:change(node, effects, wanted)
  local place, op = self:place(node[1], effects), node.text:sub(1, -2)
  local T = place.type
  local value = node[2] and self:value(node[2]) or values.literal(T.lane or all.int, 1)
  local old = op ~= "" and places.load(place) or value
  if wanted and node.kind == "postfix" then old = values.keep(effects, old) end
  value = places.fit(T, op == "" and value or apply(op, old, value))
  if wanted and node.kind ~= "postfix" then value = values.keep(effects, value) end
  places.store(effects, place, value)
  return node.kind == "postfix" and old or value
end

---@param node kiln.glsl.Node
---@return boolean
local function is_change(node)
  return node.kind == "assign" or node.text == "++" or node.text == "--"
end

---Adds the effects of an expression whose value is not used.
---@param node kiln.glsl.Node
---@param effects string[]
---@return string[] effects
function Scope:effects(node, effects)
  if node.at ~= 0 then unit.at = node.at end
  if node.value then return effects end
  if is_change(node) then
    self:change(node, effects)
  elseif node.kind == "cast" or (node.kind == "binary" and node.text == ",") then
    for _, operand in ipairs(node) do
      self:effects(operand, effects)
    end
  elseif node.changes or node.kind == "opaque" then
    local code = values.bare(self:value(node).code)
    effects[#effects + 1] = code ~= "0" and code or nil
  end
  return effects
end

---@param node kiln.glsl.Node
---@return string
function Scope:truth(node) return convert.truth(places.tested(self:value(node))) end

---@alias kiln.glsl.Rule fun(scope: kiln.glsl.Scope, node: kiln.glsl.Node): kiln.glsl.Value

---@type table<string, kiln.glsl.Rule>
local rules = {}

local escapes = { a = 7, b = 8, t = 9, n = 10, v = 11, f = 12, r = 13 }

function rules.literal(_, node)
  local text = node.text
  if text:find('^"') then unit.refuse("there are no strings") end
  if not text:find("^'") then
    return values.literal(node.type, tonumber((text:gsub("[fFhH]$", ""))) + 0.0)
  end
  local escape = text:match("^'\\(.+)'$") or unit.refuse("%s is not one character", text)
  local byte = escapes[escape]
    or tonumber(escape, 8)
    or tonumber(escape:sub(2), 16)
    or escape:byte()
  return convert.to(all.int, values.literal(all.char, byte))
end

function rules.unary(scope, node)
  if node.text == "&" then return places.address(scope:place(node[1])) end
  if node.text == "*" then return places.load(scope:place(node)) end
  return operators.unary(node.text, places.tested(scope:value(node[1])))
end

function rules.binary(scope, node)
  if node.text == "," then return values.after(scope:effects(node[1], {}), scope:value(node[2])) end
  local left = scope:value(node[1])
  if node.text ~= "&&" and node.text ~= "||" then
    return apply(node.text, left, scope:value(node[2]))
  end
  left = places.tested(left)
  -- What is never evaluated may go through a null pointer.
  local decides = node.text == "||"
  if node.type.lanes == 1 and convert.truth(left) == tostring(decides) then
    return values.literal(all.int, decides and 1 or 0)
  end
  return operators.binary(node.text, left, places.tested(scope:value(node[2])))
end

function rules.conditional(scope, node)
  local T = node.type
  ---@param branch kiln.glsl.Node
  ---@return kiln.glsl.Value
  local function side(branch)
    if T.kind ~= "void" then return places.fit(T, scope:value(branch)) end
    return values.after(scope:effects(branch, {}), values.zero(all.int))
  end
  if (node[1].type.lanes or 1) > 1 then
    local mask, chosen = scope:value(node[1]), side(node[2])
    return operators.select(side(node[3]), chosen, mask)
  end
  local test = scope:truth(node[1])
  if test == "true" or test == "false" then return side(node[test == "true" and 2 or 3]) end
  local a, b, base = side(node[2]), side(node[3]), {}
  if a.only_if and b.simple and not unit.vulkan then
    -- With a branch around each load, a work-item would wait for them one by one.
    local effects = {}
    local holds = values.keep(effects, values.new(all.bool, test))
    local lanes = values.construct(types.vector(all.bool, T.lanes), { holds })
    return values.after(effects, values.call(T, "mix", { b, a.only_if(holds.code), lanes }))
  end
  holders.hold(base, a)
  holders.hold(base, b)
  return holders.release(base, values.new(T, "(%s ? %s : %s)", test, a.code, b.code))
end

function rules.cast(scope, node)
  if node.type.kind ~= "void" then return places.fit(node.type, scope:value(node[1])) end
  return values.after(scope:effects(node[1], {}), values.new(node.type, "0"))
end

function rules.vector(scope, node)
  local parts = {}
  for i, part in ipairs(node) do
    parts[i] = places.fit(types.vector(node.type, part.type.lanes or 1), scope:value(part))
  end
  return values.construct(node.type, parts)
end

function rules.list(scope, node)
  if node.type.kind == "array" or variables.has_union(node.type) then
    return places.load(scope:place(node))
  end
  local holder, contents = {}, initializers.read(node.type, node, scope:evaluator())
  local value = initializers.value(node.type, contents, holder)
  return value.null and value or holders.release(holder, value)
end

function rules.call(scope, node)
  local name, form, arguments = node[1].text, node.form, {}
  if not node.binding and not builtins.has(name) then unit.refuse("there is no '%s'", name) end
  for i = 2, #node do
    local value = scope:value(node[i])
    arguments[i - 1] = form and form[i - 1] and places.fit(form[i - 1], value) or value
  end
  if node.at ~= 0 then unit.at = node[1].at end
  if node.binding and not (name:find("^kiln_matrix_") and builtins.has(name)) then
    return scope.call(node.binding, arguments)
  end
  return builtins.call(name, node.type, arguments)
end

function rules.name(scope, node) return places.load(scope:place(node)) end
rules.index, rules.member, rules.swizzle = rules.name, rules.name, rules.name

---@param node kiln.glsl.Node
---@return kiln.glsl.Value
function Scope:value(node)
  vet(node)
  if node.value then
    return node.type.lanes and values.literal(node.type, node.value) or values.zero(node.type)
  elseif is_change(node) then
    local effects = {}
    return values.after(effects, self:change(node, effects, true))
  end
  return rules[node.kind](self, node)
end

return Scope
