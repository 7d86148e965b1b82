-- The kernel's own functions. GLSL has no pointers to pass, so a function is written once for each
-- set of roots, images and samplers that it is called with.

local Scope = require("targets.glsl.expressions")
local holders = require("targets.glsl.holders")
local places = require("targets.glsl.places")
local pointers = require("targets.glsl.pointers")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")
local variables = require("targets.glsl.variables")
local write_body = require("targets.glsl.statements")

local M = {}

local MOST_COPIES = 1000 -- Of one function. Each level of calls can double them.

---How one argument reaches a function.
---@class kiln.glsl.Passing
---@field key string Calls that agree on all these share a copy.
---@field passed? kiln.glsl.Value Nil if the function knows it.
---@field receive fun(name: string): kiln.glsl.Value

---@param value kiln.glsl.Value
---@param T kiln.glsl.Type The parameter's.
---@return kiln.glsl.Passing
local function pass(value, T)
  local root, offset = value.root, value.offset
  local known = offset and #offset == 0 and offset.constant
  local is_start = known == 0 or known and root and root.space == "private"
  if T.kind == "sampler" and not value.numbers then unit.refuse("a sampler must be a constant") end
  if value.fixed or value.null or is_start or T.kind == "sampler" then
    return {
      key = (root and root.name or "") .. "=" .. value.code,
      receive = function() return value end,
    }
  elseif T.kind ~= "pointer" then
    local key, natural, bases = value.natural and "+" or "", value.natural, value.bases
    for _, base in ipairs(bases or {}) do
      key = key .. "&" .. (base.root and base.root.name or "")
    end
    return {
      key = key,
      passed = value,
      receive = function(name)
        return { type = T, code = name, simple = true, natural = natural, bases = bases }
      end,
    }
  end
  local size = pointers.alignment(value, T.of.alignment)
  -- A copy that tests the pointer may have been written while none could be null.
  local doubt = root and root.tested and root.held and "?" or ""
  return {
    key = (root and root.name or "") .. "/" .. size .. doubt,
    passed = pointers.index(value, size),
    receive = function(name) return pointers.at(value, name, size) end,
  }
end

---@param name string
---@param called kiln.glsl.Binding
---@param passings kiln.glsl.Passing[]
---@return string text, kiln.glsl.Scope
local function write(name, called, passings)
  local scope = setmetatable({ places = {}, result = called.form.result, call = M.call }, Scope)
  local declared, received = {}, {}
  for i, passing in ipairs(passings) do
    local own = passing.passed and unit.name(called[i] and called[i].name or "unused")
    if passing.passed then
      declared[#declared + 1] = types.spell(passing.passed.type) .. " " .. own
    end
    received[i] = passing.receive(own or "")
  end
  local head = ("%s %s(%s)"):format(types.spell(scope.result), name, table.concat(declared, ", "))
  local text = unit.function_text(head, function()
    local first = {}
    for i, value in ipairs(received) do
      local parameter, lines = called[i], {}
      if parameter and (parameter.assigned or parameter.addressed) then
        local function read() return { value = value } end
        scope.places[parameter], lines = variables.declare(parameter, read)
      elseif parameter then
        scope.places[parameter] = places.holding(value)
      end
      table.move(lines, 1, #lines, #first + 1, first)
    end
    return write_body(scope, first, called.defined)
  end)
  return text, scope
end

---@param called kiln.glsl.Binding
---@param arguments kiln.glsl.Value[] Of its parameters' types.
---@return kiln.glsl.Value
function M.call(called, arguments)
  if not called.defined then unit.refuse("'%s' needs a body", called.name) end
  local passings, keys, passed = {}, {}, {}
  for i, argument in ipairs(arguments) do
    passings[i] = pass(argument, called.form[i])
    keys[i], passed[#passed + 1] = passings[i].key, passings[i].passed
  end
  local own = unit.once(called, function() return { count = 0, copies = {} } end)
  local key = table.concat(keys, ",")
  if own.open then unit.refuse("'%s' cannot call itself", called.name) end
  if not own.copies[key] then
    own.open, own.count = true, own.count + 1
    if own.count > MOST_COPIES then
      unit.refuse("'%s' cannot be called with over %d sets of pointers", called.name, MOST_COPIES)
    end
    local name, at = unit.name(called.name), unit.at
    local text, scope = write(name, called, passings)
    unit.define(text)
    own.copies[key], own.open, unit.at = { name = name, scope = scope }, false, at
  end
  local copy = own.copies[key]
  return holders.release(copy.scope, values.call(called.form.result, copy.name, passed))
end

---The text of `main`.
---@param kernel kiln.glsl.Binding
---@param arguments kiln.glsl.Value[] All of them fixed.
---@return string
function M.main(kernel, arguments)
  local passings = {}
  for i, argument in ipairs(arguments) do
    passings[i] = pass(argument, kernel.form[i])
  end
  local head, rest = write("main", kernel, passings):match("^(.-\n)(.*)")
  return head .. table.concat(unit.startup):gsub("[^;]+;", "  %0\n") .. rest
end

return M
