-- Conversions between numbers: of their values, and of their bits.

local types = require("targets.glsl.types")
local values = require("targets.glsl.values")

local M = {}

local all, new = types.all, values.new

---Code for whether a scalar is not zero, or for each lane of a vector that GLSL has.
---@param value kiln.glsl.Value
---@return string
function M.truth(value)
  local T = value.type
  if value.test or (T == all.bool and not value.numbers) then return value.test or value.code end
  if value.numbers and T.lanes == 1 then return tostring(value.numbers[1] ~= 0) end
  local form = T.lanes == 1 and "(%s != %s)" or "notEqual(%s, %s)"
  return form:format(value.code, values.zero(T).code)
end

---A scalar that is 1 where the test holds.
---@param test string
---@return kiln.glsl.Value
function M.flag(test)
  return { type = all.int, code = ("int(%s)"):format(values.bare(test)), test = test }
end

---A part of a vector that is all ones where the test holds.
---@param T kiln.glsl.Type
---@param test string
---@return kiln.glsl.Value
function M.mask(T, test)
  if T.bits == 64 then return new(T, "uvec2(-int(%s))", test) end
  local code = ("(-%s(%s))"):format(T.native, test)
  return { type = T, code = code, test = T.lanes > 1 and test or nil }
end

---Drops the bits that a narrow integer does not have.
---@param T kiln.glsl.Type
---@param code string
---@return kiln.glsl.Value
function M.wrap(T, code)
  if T.real or T.bits >= 32 then return new(T, code) end
  if T.signed then return new(T, "bitfieldExtract(%s, 0, %d)", values.bare(code), T.bits) end
  return new(T, "(%s & %du)", code, (1 << T.bits) - 1)
end

---@param T kiln.glsl.Type
---@param value kiln.glsl.Value Either is a 64-bit scalar, but not both.
---@return kiln.glsl.Value
local function convert_long(T, value)
  local from = value.type
  if T.real then
    return M.to(T, values.from_library(all.float, "convert_float_" .. from.name, value))
  elseif from.real then
    return values.from_library(T, ("convert_%s_float"):format(T.name), M.to(all.float, value))
  elseif from.bits == 64 then
    return M.to(T, new(all.uint, value.code .. ".x"))
  elseif from.signed then
    return values.helper("extend", T, { value }, function() return new(T, "uvec2(a, a >> 31)") end)
  end
  return new(T, "uvec2(%s, 0u)", value.code)
end

---@param T kiln.glsl.Type
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
local function convert_part(T, value)
  local from = value.type
  if (T.bits == 64) ~= (from.bits == 64) then return convert_long(T, value) end
  if from.real and not T.real and T.bits < 32 then
    return convert_part(T, convert_part(types.vector(all.int, T.lanes), value))
  end
  local code = T.native == from.native and value.code
    or values.call(T, types.spell(T), { value }).code
  local fits = from.lane == all.bool or (from.bits < T.bits and (T.signed or not from.signed))
  local made = fits and new(T, code) or M.wrap(T, code)
  if not T.real and (T.lanes == 1 or from.signed) then made.test = value.test end
  if not T.real and T.bits == 32 then
    made.terms, made.natural = value.terms, value.natural
  end
  if from == all.bool and not T.real then made.test = value.code end
  return made
end

---As C converts a number by a cast or by itself. A scalar fills a vector.
---@param T kiln.glsl.Type
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
function M.to(T, value)
  local from = value.type
  if from == T then return value end
  if from.lanes < T.lanes then
    if from == all.bool and not T.real then value = new(all.int, "(-int(%s))", value.code) end
    return values.construct(T, { M.to(T.lane, value) })
  end
  local number = T.lanes == 1 and value.numbers and from.lane ~= all.half and value.numbers[1]
  -- Lua's own conversions are exact only for these.
  if number and (not (from.real or T.real) or (not from.real and math.abs(number) < 2 ^ 53)) then
    if not (T.real and from == all.ulong and number < 0) then return values.literal(T, number) end
  end
  if T == all.bool then return new(T, M.truth(value)) end
  return values.by_parts("convert", T, { value }, convert_part)
end

---The same bits as a type of the same size and width.
---@param T kiln.glsl.Type
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
local function recast_part(T, value)
  local from = value.type
  if from.real == T.real then return M.to(T, value) end
  if T.bits == 32 then
    local integer = (T.real and from or T).signed and "int" or "uint"
    local name = T.real and integer .. "BitsToFloat"
      or "floatBitsTo" .. integer:gsub("^.", string.upper)
    return values.call(T, name, { value })
  end
  if T.real then return new(T, "unpackFloat2x16(%s).x", M.to(all.ushort, value).code) end
  return M.to(T, new(all.ushort, "packFloat2x16(%s(%s, 0))", types.spell(all.half2), value.code))
end

---One lane of a value, as unsigned integers of at most a word.
---@param value kiln.glsl.Value
---@param lane integer
---@param bits integer Of each.
---@return string[]
local function lane_pieces(value, lane, bits)
  local T = value.type
  local unsigned = types.integer(T.lane, false)
  local whole = lane < T.lanes and M.bits(unsigned, values.swizzle(value, { lane }))
    or values.zero(unsigned)
  local pieces = {}
  for at = 0, T.bits - 1, bits do
    local word = whole.code .. (T.bits < 64 and "" or at < 32 and ".x" or ".y")
    pieces[#pieces + 1] = bits >= math.min(T.bits, 32) and word
      or ("bitfieldExtract(%s, %d, %d)"):format(word, at % 32, bits)
  end
  return pieces
end

---@param T kiln.glsl.Type
---@param value kiln.glsl.Value Simple.
---@return kiln.glsl.Value
local function repack(T, value)
  local from, unsigned = value.type, types.integer(T.lane, false)
  local bits, pieces, lanes = math.min(from.bits, T.bits, 32), {}, {}
  for lane = 0, from.size * 8 // from.bits - 1 do
    local own = lane_pieces(value, lane, bits)
    table.move(own, 1, #own, #pieces + 1, pieces)
  end
  for lane = 1, T.lanes do
    local words = {}
    for at = 0, T.bits - 1, bits do
      local piece, word = table.remove(pieces, 1), at // 32 + 1
      words[word] = words[word] and ("%s | %s << %d"):format(words[word], piece, at % 32) or piece
    end
    local code = (#words > 1 and "uvec2(%s)" or "(%s)"):format(table.concat(words, ", "))
    lanes[lane] = M.bits(T.lane, new(unsigned, code))
  end
  return values.construct(T, lanes)
end

---As `as_T` does.
---@param T kiln.glsl.Type
---@param value kiln.glsl.Value
---@return kiln.glsl.Value
function M.bits(T, value)
  local from = value.type
  if from == T then return value end
  types.enable(T) -- Unpacking gives halves without spelling their type.
  if from == all.half2 and T == all.uint then return values.call(T, "packFloat2x16", { value }) end
  if from == all.uint and T == all.half2 then
    return values.call(T, "unpackFloat2x16", { value })
  end
  if from.lanes == T.lanes then
    return values.by_parts("as", T, { value }, recast_part, T.bits == 16 and 1 or 4)
  end
  return values.helper("as", T, { value }, function(a) return repack(T, a) end)
end

return M
