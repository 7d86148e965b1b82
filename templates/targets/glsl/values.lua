-- Values: typed GLSL expressions. What GLSL has no operator for becomes a small function, so an
-- expression stays an expression, and evaluates each operand once.

local spelling = require("lang.types")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")

local M = {}

---@class kiln.glsl.Value
---@field type kiln.glsl.Type
---@field code string It needs no parentheses to be an operand.
---@field simple? boolean It costs nothing to repeat.
---@field fixed? boolean It means the same in every function.
---@field numbers? number[] Its lanes, if they are known.
---@field natural? boolean It is an int or a uint from 0 to 2^31 - 1.
---@field test? string Bools that tell the same. In a vector, true is all ones.
---@field terms? [integer, kiln.glsl.Value][] An int is the sum of these products.
---@field only_if? fun(test: string): kiln.glsl.Value A load that is harmless if the test fails.
---@field root? kiln.glsl.Root What a pointer points into.
---@field offset? kiln.glsl.Offset And where.
---@field null? boolean
---@field bases? {root: kiln.glsl.Root?}[] Of a struct: those of the pointers in it.
---@field image? kiln.glsl.Image

---@param T kiln.glsl.Type
---@param code string
---@param ... any If there are any, `code` is their format.
---@return kiln.glsl.Value
function M.new(T, code, ...) return { type = T, code = ... and code:format(...) or code } end

---@param T kiln.glsl.Type
---@param code string
---@return kiln.glsl.Value
function M.named(T, code) return { type = T, code = code, simple = true } end

---Without the parentheses around it. Those of a sequence are double.
---@param code string
---@return string
function M.bare(code) return code:find("^%b()$") and code:sub(2, -2) or code end

---@param T kiln.glsl.Type
---@param name string
---@param arguments kiln.glsl.Value[]
---@return kiln.glsl.Value
function M.call(T, name, arguments)
  local codes = {}
  for i, argument in ipairs(arguments) do
    codes[i] = M.bare(argument.code)
  end
  return { type = T, code = ("%s(%s)"):format(name, table.concat(codes, ", ")) }
end

---The value, after some effects.
---@param effects string[]
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
function M.after(effects, value)
  if #effects == 0 then return value end
  local code = ("((%s, %s))"):format(table.concat(effects, ", "), value.code)
  return { type = value.type, code = code, root = value.root, bases = value.bases }
end

---Puts the value into a variable, by an effect that is added to the list.
---@param effects string[]
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
function M.keep(effects, value)
  if value.numbers then return value end
  local name = unit.temporary(types.spell(value.type))
  effects[#effects + 1] = ("%s = %s"):format(name, M.bare(value.code))
  return { type = value.type, code = name, simple = true, root = value.root, bases = value.bases }
end

---Calls a function that is written at its first use. `body` gets the parameters, and gives the
---result or else statements. `what` must tell it from others of the same types.
---@param what string
---@param result kiln.glsl.Type
---@param arguments kiln.glsl.Value[]
---@param body fun(...: kiln.glsl.Value): (kiln.glsl.Value|string)
---@return kiln.glsl.Value
function M.helper(what, result, arguments, body)
  local key = { what, result.name or types.spell(result) }
  for i, argument in ipairs(arguments) do
    key[i + 2] = argument.type.lanes and argument.type.name or types.spell(argument.type)
  end
  local name = unit.once(table.concat(key, " "), function()
    local own, parameters, declared = unit.name(("kiln_%s_%s"):format(what, key[2])), {}, {}
    for i, argument in ipairs(arguments) do
      parameters[i] = M.named(argument.type, string.char(96 + i))
      declared[i] = types.spell(argument.type) .. " " .. parameters[i].code
    end
    local head = ("%s %s(%s)"):format(types.spell(result), own, table.concat(declared, ", "))
    unit.define(unit.function_text(head, function()
      local made = body(table.unpack(parameters))
      if type(made) == "table" then return ("  return %s;\n"):format(M.bare(made.code)) end
      return (tostring(made):gsub("[^\n]+", "  %0")) .. "\n"
    end))
    return own
  end)
  return M.call(result, name, arguments)
end

---The number as that scalar type holds it.
---@param T kiln.glsl.Type
---@param number number
---@return number
local function fit(T, number)
  if T.name == "bool" then return number ~= 0 and 1 or 0 end
  if T.real then return (string.unpack("f", string.pack("f", number))) end
  local low = number & ((1 << T.bits) - 1)
  return T.signed and T.bits < 64 and low - (low >> (T.bits - 1) << T.bits) or low
end

---@param number number
---@return string
local function float_code(number)
  local bits = string.unpack("I4", string.pack("f", number))
  local exponent = bits >> 23 & 255
  if exponent == 255 or (exponent == 0 and bits ~= 0) then
    return ("uintBitsToFloat(0x%xu)"):format(bits)
  end
  return (spelling.float_literal(number):gsub("f", ""))
end

---@param T kiln.glsl.Type A number's. Each lane gets it.
---@param number number
---@return kiln.glsl.Value
function M.literal(T, number)
  if T.lanes > 1 then return M.construct(T, { M.literal(T.lane, number) }) end
  number = fit(T, number)
  local code
  if T.real then
    code = T.bits == 16 and ("%s(%s)"):format(types.spell(T), float_code(number))
      or float_code(number)
  elseif T.bits == 64 then
    code = ("uvec2(%du, %du)"):format(number & 0xffffffff, number >> 32)
  elseif T.name == "bool" then
    code = tostring(number ~= 0)
  else
    code = number == -0x80000000 and "(-2147483647 - 1)"
      or (number < 0 and "(%d)" or T.signed and "%d" or "%du"):format(number)
  end
  local natural = T.bits == 32 and not T.real and number >> 31 == 0
  return { type = T, code = code, simple = true, numbers = { number }, natural = natural }
end

---@param T kiln.glsl.Type
---@return kiln.glsl.Value
function M.zero(T)
  if T.lanes then return M.literal(T, 0) end
  if T.kind == "pointer" then return { type = T, code = "0", simple = true, null = true } end
  if T.kind == "event" then return M.named(T, "0") end
  if not T.of and not T.members then unit.refuse("this needs a value") end
  local parts = {}
  for i, member in ipairs(types.members(T)) do
    parts[i] = T.of and parts[1] or M.zero(member.type)
  end
  return M.call(T, types.spell(T), parts)
end

---@param first integer
---@param count integer
---@return integer[]
function M.range(first, count)
  local lanes = {}
  for i = 1, count do
    lanes[i] = first + i - 1
  end
  return lanes
end

---What follows a vector's code to select those lanes, if GLSL can.
---@param T kiln.glsl.Type
---@param lanes integer[] From 0.
---@return string?
function M.selector(T, lanes)
  local width, letters = T.native and 4 or T.part.lanes, ""
  local part = lanes[1] // width
  for _, lane in ipairs(lanes) do
    if lane // width ~= part or #lanes > width then return nil end
    letters = letters .. ("xyzw"):sub(lane % width + 1, lane % width + 1)
  end
  local whole = width == 1 or letters == ("xyzw"):sub(1, T.lanes)
  return (T.native and "" or ".p" .. part) .. (whole and "" or "." .. letters)
end

---@param value kiln.glsl.Value
---@param lanes integer[]
---@return kiln.glsl.Value
function M.swizzle(value, lanes)
  local T, selector = types.vector(value.type, #lanes), M.selector(value.type, lanes)
  if selector then return { type = T, code = value.code .. selector, simple = value.simple } end
  if not value.simple then
    local what = "lanes_" .. table.concat(lanes, "_")
    return M.helper(what, T, { value }, function(a) return M.swizzle(a, lanes) end)
  end
  local parts = {}
  for i, lane in ipairs(lanes) do
    parts[i] = M.swizzle(value, { lane })
  end
  return M.construct(T, parts)
end

---The parts of a vector that is a struct, or nil if that would repeat one of the values.
---@param T kiln.glsl.Type
---@param given kiln.glsl.Value[]
---@return kiln.glsl.Value[]?
local function regroup(T, given)
  local width, parts, open, filled = T.part.lanes, {}, {}, 0
  local splats = #given == 1
  for i = 1, splats and T.lanes // width or #given do
    local value, used = given[splats and 1 or i], 0
    if splats and not value.simple then return nil end
    if splats then value = M.construct(T.part, given) end
    while used < value.type.lanes do
      local count = math.min(width - filled, value.type.lanes - used)
      if count < value.type.lanes and not value.simple then return nil end
      open[#open + 1] = count == value.type.lanes and value
        or M.swizzle(value, M.range(used, count))
      used, filled = used + count, (filled + count) % width
      if filled == 0 then
        parts[#parts + 1], open = M.construct(T.part, open), {}
      end
    end
  end
  return parts
end

---A vector from the lanes of the values, which have its type of lane. One scalar fills it.
---@param T kiln.glsl.Type
---@param given kiln.glsl.Value[]
---@return kiln.glsl.Value
function M.construct(T, given)
  if given[1].type.lanes == T.lanes then return given[1] end
  local parts = T.native and given or regroup(T, given)
  if not parts then
    return M.helper("make", T, given, function(...) return M.construct(T, { ... }) end)
  end
  local made, numbers = M.call(T, types.spell(T), parts), {}
  for i = 1, #given == 1 and T.lanes or #given do
    local known = (given[i] or given[1]).numbers
    if not known then return made end
    table.move(known, 1, #known, #numbers + 1, numbers)
  end
  made.numbers, made.simple = numbers, true
  return made
end

---Applies an operation that treats all lanes alike, to parts that are narrow enough for GLSL.
---@param what string
---@param result kiln.glsl.Type
---@param arguments kiln.glsl.Value[] Scalars, or as wide as the result.
---@param apply fun(T: kiln.glsl.Type, ...: kiln.glsl.Value): kiln.glsl.Value
---@param width? integer The most lanes that `apply` takes. By default, what GLSL's vectors have.
---@return kiln.glsl.Value
function M.by_parts(what, result, arguments, apply, width)
  width = result.bits == 64 and 1 or width or 4
  for _, argument in ipairs(arguments) do
    if argument.type.bits == 64 then width = 1 end
  end
  if result.lanes <= width then return apply(result, table.unpack(arguments)) end
  return M.helper(what, result, arguments, function(...)
    local parts = {}
    for first = 0, result.lanes - 1, width do
      local pieces = { ... }
      for i, whole in ipairs(pieces) do
        if whole.type.lanes > 1 then pieces[i] = M.swizzle(whole, M.range(first, width)) end
      end
      parts[#parts + 1] = apply(types.vector(result, width), table.unpack(pieces))
    end
    return M.construct(result, parts)
  end)
end

---Calls a function of the library on scalars.
---@param T kiln.glsl.Type
---@param name string
---@param ... kiln.glsl.Value
---@return kiln.glsl.Value
function M.from_library(T, name, ...)
  if not unit.import("kiln_" .. name) then error("the library has no kiln_" .. name) end
  return M.call(T, "kiln_" .. name, { ... })
end

return M
