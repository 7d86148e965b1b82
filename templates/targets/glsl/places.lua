-- Places: what can be read and assigned. One is a GLSL variable or a part of one, or memory behind
-- a pointer, or some lanes of another place.

local convert = require("targets.glsl.convert")
local holders = require("targets.glsl.holders")
local memory = require("targets.glsl.memory")
local pointers = require("targets.glsl.pointers")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local M = {}

---@class kiln.glsl.Place
---@field type kiln.glsl.Type
---@field code? string
---@field value? kiln.glsl.Value If it is never assigned, what it holds.
---@field pointer? kiln.glsl.Value
---@field of? kiln.glsl.Place
---@field lanes? integer[]
---@field vector? kiln.glsl.Place It is the lane of this
---@field index? kiln.glsl.Value that is chosen at run time.
---@field holder? kiln.glsl.Holder

---@param pointer kiln.glsl.Value
---@param holder? kiln.glsl.Holder
---@return kiln.glsl.Place
function M.at(pointer, holder)
  return { type = pointer.type.of, pointer = pointer, holder = holder or pointer.root }
end

---@param value kiln.glsl.Value
---@return kiln.glsl.Place
function M.holding(value)
  local holder = value.bases and {}
  if holder then holders.hold(holder, value) end
  return { type = value.type, code = value.code, value = value, holder = holder }
end

---@param place kiln.glsl.Place
---@return kiln.glsl.Value
function M.address(place)
  return place.pointer or unit.refuse("only a variable, or a part of one, has an address")
end

---@param place kiln.glsl.Place
---@param member kiln.glsl.Member
---@return kiln.glsl.Place
function M.member(place, member)
  if types.matrix_use(place.type) then unit.refuse("a matrix has no members") end
  local holder = holders.of_member(place.holder or {}, member)
  if place.pointer or place.type.union then
    return M.at(pointers.cast(member.type, M.address(place), member.offset), holder)
  end
  types.spell(place.type)
  return { type = member.type, code = place.code .. "." .. types.field(member), holder = holder }
end

---@param place kiln.glsl.Place A vector.
---@param lanes integer[]
---@return kiln.glsl.Place
function M.lanes(place, lanes)
  local T = types.vector(place.type, #lanes)
  if place.of then
    local outer = {}
    for i, lane in ipairs(lanes) do
      outer[i] = place.lanes[lane + 1]
    end
    return M.lanes(place.of, outer)
  elseif place.pointer and #lanes == 1 then
    return M.at(pointers.cast(T, place.pointer, lanes[1] * T.size))
  end
  -- `hi` and `odd` of three lanes repeat one, and GLSL would not assign to that.
  local repeats = #lanes == 2 and lanes[1] == lanes[2]
  local selector = place.code and not repeats and values.selector(place.type, lanes)
  return selector and { type = T, code = place.code .. selector }
    or { type = T, of = place, lanes = lanes }
end

---@param place kiln.glsl.Place An array or a vector.
---@param index kiln.glsl.Value
---@return kiln.glsl.Place
function M.element(place, index)
  local whole = place.type
  local T = whole.of or whole.lane
  if whole.lanes and index.numbers then
    return M.lanes(place, { index.numbers[1] % whole.lanes })
  end
  if place.pointer then
    return M.at(pointers.add(pointers.cast(T, place.pointer), index), place.holder)
  elseif whole.lanes and not (whole.native and place.code) then
    return { type = T, vector = place, index = convert.to(types.all.int, index) }
  end
  index = convert.to(types.all.int, index)
  -- GLSL refuses a constant that is out of range, even where it is never reached.
  if index.numbers then index = values.literal(index.type, index.numbers[1] % whole.length) end
  local code = ("%s[%s]"):format(place.code, values.bare(index.code))
  return { type = T, code = code, holder = place.holder }
end

---@param vector kiln.glsl.Value
---@param index kiln.glsl.Value
---@return kiln.glsl.Value
local function lane_at(vector, index)
  return values.helper("lane_" .. vector.type.name, vector.type.lane, { vector, index }, function(a)
    local chosen = values.swizzle(a, { 0 }).code
    for lane = 1, a.type.lanes - 1 do
      chosen = ("b == %d ? %s : %s"):format(lane, values.swizzle(a, { lane }).code, chosen)
    end
    return ("return %s;"):format(chosen)
  end)
end

---@param vector kiln.glsl.Value
---@param index kiln.glsl.Value
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
local function with_lane(vector, index, value)
  local T = vector.type
  return values.helper("with_lane", T, { vector, index, value }, function(a)
    local lanes = {}
    for i = 1, T.lanes do
      lanes[i] = values.new(T.lane, "(b == %d ? c : %s)", i - 1, values.swizzle(a, { i - 1 }).code)
    end
    return values.construct(T, lanes)
  end)
end

---An array gives a pointer to its start.
---@param place kiln.glsl.Place
---@return kiln.glsl.Value
function M.load(place)
  local T = place.type
  if T.kind == "array" then return pointers.cast(T.of, M.address(place)) end
  if place.value then return place.value end
  if place.vector then return lane_at(M.load(place.vector), place.index) end
  if place.of then return values.swizzle(M.load(place.of), place.lanes) end
  local value = place.pointer and memory.load(place.pointer)
    or { type = T, code = place.code, simple = not place.code:find("[(+=-]") }
  return holders.release(place.holder or {}, value)
end

---A number that is zero just if the value is.
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
function M.tested(value)
  if value.type.lanes then return value end
  if value.type.kind ~= "pointer" then unit.refuse("only a number or a pointer can be tested") end
  local answer = values.literal(types.all.int, pointers.is_set(value) and 1 or 0)
  -- Its offset may have effects.
  local is_plain = not value.code:find("[%w_]%(") and not value.code:find("=")
  return is_plain and answer or values.after({ value.code }, answer)
end

---The value as C converts it for a variable of that type.
---@param T kiln.glsl.Type
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
function M.fit(T, value)
  local from = value.type
  if T.lanes and from.lanes then return convert.to(T, value) end
  if T.kind == "pointer" and from.kind == "pointer" then
    return value.null and values.zero(T) or pointers.cast(T.of, value)
  end
  if T == types.all.bool and from.kind == "pointer" then return convert.to(T, M.tested(value)) end
  if T.kind == from.kind or T.kind == "sampler" then return value end
  if T.kind == "void" then return values.new(T, value.code) end
  if value.numbers and value.numbers[1] == 0 and T.kind ~= "record" then return values.zero(T) end
  types.expect_known(T, "this")
  return unit.refuse("a %s cannot become a %s", from.kind, T.kind)
end

---Adds the effects that assign the value.
---@param effects string[]
---@param place kiln.glsl.Place
---@param value kiln.glsl.Value Of its type.
function M.store(effects, place, value)
  holders.hold(place.holder or {}, value)
  if place.vector then
    value = values.keep(effects, value)
    M.store(effects, place.vector, with_lane(M.load(place.vector), place.index, value))
  elseif place.of then
    value = values.keep(effects, value)
    for i = #place.lanes, 1, -1 do -- Of a lane that is repeated, the first counts.
      M.store(effects, M.lanes(place.of, { place.lanes[i] }), values.swizzle(value, { i - 1 }))
    end
  else
    effects[#effects + 1] = place.pointer and memory.store(place.pointer, value)
      or ("%s = %s"):format(place.code, values.bare(value.code))
  end
end

return M
