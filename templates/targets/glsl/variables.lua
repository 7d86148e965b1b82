-- Variables. One whose address is needed becomes a root, and any other stays a variable.

local initializers = require("targets.glsl.initializers")
local places = require("targets.glsl.places")
local pointers = require("targets.glsl.pointers")
local roots = require("targets.glsl.roots")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local M = {}

---@param T kiln.glsl.Type
---@return boolean
local function has_union(T)
  for _, member in ipairs(T.members or {}) do
    if has_union(member.type) then return true end
  end
  return T.union or (T.kind == "array" and has_union(T.of))
end
M.has_union = has_union

---@param binding {name: string, type: kiln.glsl.Type, shared: boolean?}
---@return kiln.glsl.Place
local function in_memory(binding)
  local root = roots.new(binding.name, binding.shared and "shared" or "private", binding.type.size)
  return places.at(pointers.new(binding.type, root, { constant = 0 }))
end

---Gives an address to what has no name. With no `effects`, computing the address fills it.
---@param T kiln.glsl.Type
---@param contents kiln.glsl.Contents
---@param effects? string[]
---@return kiln.glsl.Place
function M.unnamed(T, contents, effects)
  local place = in_memory({ name = "unnamed", type = T })
  local stores = initializers.stores(place, contents)
  if effects then
    table.move(stores, 1, #stores, #effects + 1, effects)
    return place
  end
  local start = values.after(stores, values.zero(types.all.int))
  return places.at(pointers.at(place.pointer, start.code, 16))
end

---@param effects string[]
---@return string[]
local function statements(effects)
  for i, effect in ipairs(effects) do
    effects[i] = effect .. ";"
  end
  return effects
end

---A pointer that is never assigned again keeps what is known of its offset.
---@param binding kiln.glsl.Binding
---@param pointer kiln.glsl.Value
---@return kiln.glsl.Place, string[]
local function declare_pointer(binding, pointer)
  if pointer.null or pointer.offset and #pointer.offset == 0 then
    return places.holding(pointer), {}
  end
  local to, base, bytes = binding.type.of, pointers.split(pointer)
  local name, size = unit.name(binding.name), pointers.alignment(base, to.alignment)
  return places.holding(pointers.cast(to, pointers.at(base, name, size), bytes)),
    { ("int %s = %s;"):format(name, values.bare(pointers.index(base, size).code)) }
end

---@param binding kiln.glsl.Binding
---@param read? fun(place: kiln.glsl.Place?): kiln.glsl.Contents Gets the place, if it is known.
---@return kiln.glsl.Place, string[] statements
function M.declare(binding, read)
  local T = binding.type
  types.expect_known(T, binding.name)
  if binding.addressed or binding.shared or has_union(T) then
    local place = in_memory(binding)
    return place, read and statements(initializers.stores(place, read(place))) or {}
  elseif read and not binding.assigned and (T.kind == "pointer" or T.kind == "sampler") then
    local value = read().value or values.zero(T)
    if T.kind == "pointer" then return declare_pointer(binding, value) end
    return places.holding(value), {}
  end
  local place = { type = T, code = unit.name(binding.name), holder = {} }
  if read and types.holds_matrix(T) then
    local declared = types.spell(T) .. " " .. place.code
    return place, statements(initializers.assign({ declared }, place, read(place)))
  end
  if not read then return place, { ("%s %s;"):format(types.spell(T), place.code) } end
  local value = initializers.value(T, read(place), place.holder)
  if T.lanes == 1 and not T.real and not binding.assigned then
    if value.numbers then return places.holding(value), {} end
    place.value = { type = T, code = place.code, simple = true, natural = value.natural }
  end
  return place, { ("%s %s = %s;"):format(types.spell(T), place.code, values.bare(value.code)) }
end

---Has the start of `main` run the statements that `make` gives.
---@param name string
---@param make fun(): string[]
local function at_startup(name, make)
  local function body() return table.concat(statements(make()), "\n") end
  local call = values.helper("start_" .. name, types.all.void, {}, body)
  unit.startup[#unit.startup + 1] = call.code .. ";"
end

---Whether storage.lua is to choose how it is looked up. It needs the words, which halves hide.
---@param T kiln.glsl.Type
---@return boolean
local function is_long_table(T)
  local element = T
  while element.kind == "array" do
    element = element.of
  end
  return T.size > roots.SHORT_TABLE and element.lane ~= types.all.half
end

---A variable of the whole program, which is declared where it is first used.
---@param binding kiln.glsl.Binding
---@param evaluate kiln.glsl.Evaluate
---@return kiln.glsl.Place
function M.lasting(binding, evaluate)
  local T = binding.type
  if not binding.defined or (binding.mutable and T.kind ~= "sampler") then
    unit.refuse("'%s' cannot outlast a dispatch", binding.name)
  end
  local contents = initializers.read(T, binding.defined, evaluate)
  if contents.value and not binding.addressed then return places.holding(contents.value) end
  if binding.addressed or has_union(T) or unit.vulkan and is_long_table(T) then
    local place = in_memory(binding)
    local root = pointers.root(place.pointer)
    root.words = initializers.words(place, contents)
    if not root.words then
      at_startup(root.name, function() return initializers.stores(place, contents) end)
    end
    return place
  end
  local place = { type = T, code = unit.name(binding.name), holder = {} }
  local value, constant = initializers.value(T, contents, place.holder)
  local declared = types.spell(T) .. " " .. place.code
  unit.define(constant and ("const %s = %s;\n"):format(declared, value.code) or declared .. ";\n")
  if not constant then
    at_startup(place.code, function() return { place.code .. " = " .. value.code } end)
  end
  return place
end

return M
