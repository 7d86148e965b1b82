-- Built-ins that mix the lanes of a vector.

local convert = require("targets.glsl.convert")
local operators = require("targets.glsl.operators")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local all = types.all

local M = { named = {}, patterns = {} }

---@type kiln.glsl.Builtin
local function test_lanes(_, arguments, name)
  local T = arguments[1].type
  if T.native then
    local bits = operators.top_bits(arguments[1])
    return convert.flag(T.lanes > 1 and ("%s(%s)"):format(name, bits) or bits)
  end
  return convert.flag(values.helper(name, all.bool, arguments, function(a)
    local tests, width = {}, T.part.lanes
    for first = 0, T.lanes - 1, width do
      local part = values.swizzle(a, values.range(first, width))
      tests[#tests + 1] = test_lanes(T, { part }, name).test
    end
    return values.new(all.bool, table.concat(tests, name == "any" and " || " or " && "))
  end).code)
end
M.named.any, M.named.all = test_lanes, test_lanes

---@type kiln.glsl.Builtin
local function shuffle(T, arguments, name)
  return values.helper(name, T, arguments, function(...)
    local given, lanes, chosen = { ... }, {}, {}
    local mask = table.remove(given)
    for _, vector in ipairs(given) do
      for lane = 0, vector.type.lanes - 1 do
        lanes[#lanes + 1] = values.swizzle(vector, { lane }).code
      end
    end
    for lane = 1, T.lanes do
      local index = convert.to(all.int, values.swizzle(mask, { lane - 1 }))
      chosen[lane] = values.new(T.lane, "lanes[%s & %d]", index.code, #lanes - 1)
    end
    local array = ("%s[%d]"):format(types.spell(T.lane), #lanes)
    local form = "%s lanes = %s(%s);\nreturn %s;"
    return form:format(array, array, table.concat(lanes, ", "), values.construct(T, chosen).code)
  end)
end
M.named.shuffle, M.named.shuffle2 = shuffle, shuffle

---@type kiln.glsl.Builtin
local function geometry(T, arguments, name) return values.call(T, name, arguments) end
M.patterns[1] = { "^fast_(%l+)$", geometry }

---@type kiln.glsl.Builtin
function M.named.fast_normalize(T, arguments, name)
  local result = values.new(T, "(dot(a, a) == 0.0 ? a : normalize(a))")
  return values.helper(name, T, arguments, function() return result end)
end

---Of a vector that is scaled, so that its squares neither overflow nor vanish.
---@param result string Code that uses the vector `a`, and `scale`. `%s` is the vector's type.
---@param first? fun(a: kiln.glsl.Value): string Statements that come before.
---@return kiln.glsl.Builtin
local function scaled(result, first)
  return function(T, arguments, name)
    local vector, other = table.unpack(arguments)
    if other then vector = operators.binary("-", vector, other) end
    local real = convert.to(types.vector(all.float, vector.type.lanes), vector)
    local made = values.helper(name, types.vector(all.float, T.lanes), { real }, function(a)
      local most = "0.0"
      for lane = 0, a.type.lanes - 1 do
        most = ("max(%s, abs(%s))"):format(most, values.swizzle(a, { lane }).code)
      end
      local scale = ("%s > 1e18 ? exp2(-66.0) : %s < 1e-18 ? exp2(90.0) : 1.0"):format(most, most)
      local rest = ("float scale = %s;\nreturn %s;"):format(scale, result:format(a.type.native))
      return first and first(a) .. rest or rest
    end)
    return convert.to(T, made)
  end
end
M.named.length = scaled("length(a * scale) / scale")
M.named.distance = M.named.length
---A NaN spreads to every lane. Else, where some lanes are infinite, only they give the direction.
---@param a kiln.glsl.Value
---@return string
local function settle_special(a)
  local sizes = "0u"
  for lane = 0, a.type.lanes - 1 do
    local size = values.from_library(all.uint, "magnitude", values.swizzle(a, { lane }))
    sizes = ("max(%s, %s)"):format(sizes, size.code)
  end
  local words = types.integer(a.type, false).native
  return table.concat({
    ("uint most = %s;\n%s bits = floatBitsToUint(a);\n"):format(sizes, words),
    ("if (most > 0x7f800000u) return %s(uintBitsToFloat(most));\n"):format(a.type.native),
    ("%s ones = (bits & 0x7fffffffu) / 0x7f800000u * 0x3f800000u;\n"):format(words),
    "if (most == 0x7f800000u) a = uintBitsToFloat(bits & 0x80000000u | ones);\n",
  })
end
M.named.normalize = scaled("a == %s(0.0) ? a : normalize(a * scale)", settle_special)

---@type kiln.glsl.Builtin
function M.named.cross(T, arguments)
  local form = T.lanes == 3 and "cross(a, b)" or "%s(cross(a.xyz, b.xyz), 0)"
  local result = values.new(T, form, types.spell(T))
  return values.helper("cross", T, arguments, function() return result end)
end

local dot_instructions = { ss = 4450, uu = 4451, su = 4452 }

---@param T kiln.glsl.Type
---@param a kiln.glsl.Value Four bytes in a word.
---@param b kiln.glsl.Value
---@param signs string Such as "su".
---@param sum? kiln.glsl.Value
---@return kiln.glsl.Value
local function dot_bytes(T, a, b, signs, sum)
  if signs == "us" then return dot_bytes(T, b, a, "su", sum) end
  if not unit.has("dot8") then unit.refuse("a dot product of bytes needs 'needs: [dot8]'") end
  local name = "kiln_dot_" .. signs
  if unit.is_new(name) then
    unit.extensions.GL_EXT_spirv_intrinsics = true
    local form = 'spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], '
      .. "capabilities = [6018, 6019], id = %d)\n%s %s(uint a, uint b, spirv_literal int format);\n"
    unit.define(form:format(dot_instructions[signs], T.native, name))
  end
  local product = values.call(T, name, { a, b, values.zero(all.int) })
  return sum and values.from_library(T, "add_sat_" .. T.name, product, sum) or product
end

---@type kiln.glsl.Builtin
function M.named.dot(T, arguments)
  if T.real then return geometry(T, arguments, "dot") end
  local a, b, sum = table.unpack(arguments)
  local signs = (a.type.signed and "s" or "u") .. (b.type.signed and "s" or "u")
  return dot_bytes(T, convert.bits(all.uint, a), convert.bits(all.uint, b), signs, sum)
end
M.named.dot_acc_sat = M.named.dot

M.patterns[2] = {
  "^dot_.*4x8packed_(%l%l)_",
  function(T, arguments, signs)
    return dot_bytes(T, arguments[1], arguments[2], signs, arguments[3])
  end,
}

return M
