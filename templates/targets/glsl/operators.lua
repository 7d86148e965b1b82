-- C's operators on numbers.

local convert = require("targets.glsl.convert")
local integers = require("targets.glsl.integers")
local types = require("targets.glsl.types")
local values = require("targets.glsl.values")

local M = {}

local all, new, from_library = types.all, values.new, values.from_library

local names = {
  ["+"] = "add",
  ["-"] = "sub",
  ["*"] = "mul",
  ["/"] = "div",
  ["%"] = "rem",
  ["&"] = "and",
  ["|"] = "or",
  ["^"] = "xor",
  ["<<"] = "shl",
  [">>"] = "shr",
}

local comparisons = {
  ["<"] = "lessThan",
  [">"] = "greaterThan",
  ["<="] = "lessThanEqual",
  [">="] = "greaterThanEqual",
  ["=="] = "equal",
  ["!="] = "notEqual",
}

---@param T kiln.glsl.Type
---@return kiln.glsl.Type
local function promoted(T) return T.lanes == 1 and T.rank < all.int.rank and all.int or T end

---@param a kiln.glsl.Type
---@param b kiln.glsl.Type
---@return kiln.glsl.Type
local function common(a, b)
  if a.lanes ~= b.lanes then return a.lanes > 1 and a or b end
  return promoted(a.rank > b.rank and a or b)
end

---@param value kiln.glsl.Value
---@return boolean Whether it is known to be well within a float's range.
local function is_moderate(value)
  for _, number in ipairs(value.numbers or { math.huge }) do
    if math.abs(number) > 1e37 then return false end
  end
  return true
end

---@param op string
---@param T kiln.glsl.Type
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return kiln.glsl.Value
local function calculate_part(op, T, a, b)
  if T.bits == 64 and not op:find("[&|^]") then
    local has_sign = op == "/" or op == "%" or op == ">>"
    return from_library(T, names[op] .. "_" .. (has_sign and T.name or "long"), a, b)
  elseif op == "/" and T.lane == all.float and not is_moderate(b) then
    -- GLSL may multiply by a reciprocal, which is zero past 2^126.
    return values.helper("div", T, { a, b }, function()
      local large = T.lanes == 1 and "abs(b) > 1e37" or "greaterThan(abs(b), T(1e37))"
      local body = "T scale = mix(T(1.0), T(0.25), %s);\nreturn (a * scale) / (b * scale);"
      return (body:format(large):gsub("%f[%w]T%f[%W]", T.native))
    end)
  elseif op == "%" and T.signed then
    -- GLSL's own is undefined for negative numbers.
    return values.helper("rem", T, { a, b }, function() return new(T, "(a - a / b * b)") end)
  end
  local code = ("(%s %s %s)"):format(a.code, op, b.code)
  return op:find("[-+*/<]") and convert.wrap(T, code) or new(T, code)
end

---How an int is made of its operands, from which pointers learn their alignment. Only a signed
---product is certain not to wrap.
---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return [integer, kiln.glsl.Value][]?
local function terms_of(op, a, b)
  if op == "+" or op == "-" then return { { 1, a }, { op == "+" and 1 or -1, b } } end
  if op == "*" and a.numbers then
    a, b = b, a
  end
  if not (a.type.signed and b.numbers) or (op ~= "*" and op ~= "<<") then return nil end
  return { { op == "*" and b.numbers[1] or 1 << b.numbers[1], a } }
end

---@param T kiln.glsl.Type Of what is shifted.
---@param count kiln.glsl.Value
---@return kiln.glsl.Value
local function shift_count(T, count)
  local unsigned = types.vector(all.uint, count.type.lanes)
  return M.binary("&", convert.to(unsigned, count), values.literal(all.uint, T.bits - 1))
end

---@param op string
---@param x number
---@param y number
---@return number
local function fold(op, x, y)
  return op == "+" and x + y or op == "-" and x - y or op == "*" and x * y or x / y
end

---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return kiln.glsl.Value
local function calculate(op, a, b)
  local shifts = op == "<<" or op == ">>"
  local T = shifts and promoted(a.type) or common(a.type, b.type)
  a, b = convert.to(T, a), shifts and shift_count(T, b) or convert.to(T, b)
  if T == all.float and a.numbers and b.numbers then
    return values.literal(T, fold(op, a.numbers[1], b.numbers[1]))
  elseif op == "-" and T.real and a.simple and a.code == b.code and not a.numbers then
    -- This tests for infinity, and a compiler of GLSL may take it for zero.
    local nan = values.literal(all.float, 0 / 0)
    return values.by_parts("cancel", T, { a }, function(lane, x)
      local finite = from_library(all.bool, "isfinite_float", convert.to(all.float, x))
      return convert.to(lane, new(all.float, "mix(%s, 0.0, %s)", nan.code, finite.code))
    end, 1)
  end
  local made = integers.simplify(op, a, b)
    or values.by_parts(names[op], T, { a, b }, function(...) return calculate_part(op, ...) end)
  if (T == all.int or T == all.uint) and not made.numbers then
    made.terms, made.natural = terms_of(op, a, b), integers.stays_natural(op, a, b)
  end
  return made
end

---GLSL lets a compiler assume that there is no NaN, and several then turn `x < 0 ? 0 : x` into a
---maximum. So NaN is told by its bits.
---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return string
local function test_floats(op, a, b)
  local T = types.vector(all.bool, a.type.lanes)
  return values.by_parts(comparisons[op], T, { a, b }, function(_, x, y)
    local floats = { convert.to(all.float, x), convert.to(all.float, y) }
    return values.helper(comparisons[op], all.bool, floats, function()
      local nan = "max(floatBitsToUint(a) << 1, floatBitsToUint(b) << 1) > 0xff000000u"
      return values.new(all.bool, "mix(a %s b, %s, %s)", op, op == "!=", nan)
    end)
  end, 1).code
end

---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return string
local function test(op, a, b)
  local T = a.type
  if T.real then return test_floats(op, a, b) end
  if T.lanes > 1 then return values.call(T, comparisons[op], { a, b }).code end
  if T.bits < 64 or op == "==" or op == "!=" then
    return ("(%s %s %s)"):format(a.code, op, b.code)
  end
  if op == ">" or op == "<=" then
    a, b = b, a
  end
  return (#op == 2 and "(!%s)" or "%s"):format(from_library(T, "less_" .. T.name, a, b).code)
end

---What a test on the lanes of the arguments gives in C.
---@param what string
---@param arguments kiln.glsl.Value[] Of one type.
---@param holds fun(...: kiln.glsl.Value): string
---@param width? integer As for by_parts.
---@return kiln.glsl.Value
function M.relation(what, arguments, holds, width)
  local T = arguments[1].type
  if T.lanes == 1 then return convert.flag(holds(table.unpack(arguments))) end
  local function mask(part, ...) return convert.mask(part, holds(...)) end
  return values.by_parts(what, types.integer(T, true), arguments, mask, width)
end

---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return kiln.glsl.Value
function M.binary(op, a, b)
  if names[op] then return calculate(op, a, b) end
  local T = common(a.type, b.type)
  if not comparisons[op] and T.lanes == 1 then
    local left, right = convert.truth(a), convert.truth(b)
    if left == "true" or left == "false" then
      return convert.flag((left == "true") == (op == "&&") and right or left)
    end
    return convert.flag(("(%s %s %s)"):format(left, op, right))
  end
  local both = { convert.to(T, a), convert.to(T, b) }
  if not comparisons[op] then
    local zero = values.zero(T)
    return calculate(op:sub(2), M.binary("!=", both[1], zero), M.binary("!=", both[2], zero))
  end
  return integers.simplify(op, both[1], both[2])
    or M.relation(comparisons[op], both, function(x, y) return test(op, x, y) end)
end

---@param op string
---@param a kiln.glsl.Value
---@return kiln.glsl.Value
function M.unary(op, a)
  local T = promoted(a.type)
  if op == "!" then
    if T.lanes > 1 then return M.binary("==", a, values.zero(T)) end
    return convert.flag(("(!%s)"):format(convert.truth(a)))
  end
  a = convert.to(T, a)
  if op == "+" then return a end
  if op == "~" then return calculate("^", a, values.literal(T.lane, -1)) end
  if T.real and T.lanes == 1 and a.numbers then return values.literal(T, -a.numbers[1]) end
  if not T.real then return calculate("-", values.zero(T.lane), a) end
  local function negate(part, x) return new(part, "(-%s)", x.code) end
  return values.by_parts("negate", T, { a }, negate)
end

---Code for whether the top bit of each lane is set.
---@param mask kiln.glsl.Value A part of a vector.
---@return string
function M.top_bits(mask)
  if mask.test and mask.type.lanes > 1 then return mask.test end
  local signed = convert.to(types.integer(mask.type, true), mask)
  return test("<", signed, values.zero(signed.type))
end

---`b` in the lanes where the mask's top bit is set, and else `a`.
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@param mask kiln.glsl.Value
---@return kiln.glsl.Value
function M.select(a, b, mask)
  return values.by_parts("select", a.type, { a, b, mask }, function(T, x, y, chosen)
    local form = T.bits == 64 and "mix(%s, %s, bvec2(%s))" or "mix(%s, %s, %s)"
    return new(T, form, x.code, y.code, M.top_bits(chosen))
  end)
end

return M
