-- What can be done at build time for scalar integers. Drivers differ most here: some unroll no
-- loop, and NVIDIA's divides by a constant almost as it does by a variable.

local types = require("targets.glsl.types")
local values = require("targets.glsl.values")

local M = {}

local all = types.all

---@type table<string, fun(x: integer, y: integer): integer|boolean|nil>
local folds = {
  ["+"] = function(x, y) return x + y end,
  ["-"] = function(x, y) return x - y end,
  ["*"] = function(x, y) return x * y end,
  ["/"] = function(x, y) return y ~= 0 and (x - math.fmod(x, y)) // y or nil end,
  ["%"] = function(x, y) return y ~= 0 and math.fmod(x, y) or nil end,
  ["&"] = function(x, y) return x & y end,
  ["|"] = function(x, y) return x | y end,
  ["^"] = function(x, y) return x ~ y end,
  ["<<"] = function(x, y) return x << y end,
  [">>"] = function(x, y) return x // (1 << y) end,
  ["<"] = function(x, y) return x < y end,
  [">"] = function(x, y) return x > y end,
  ["<="] = function(x, y) return x <= y end,
  [">="] = function(x, y) return x >= y end,
  ["=="] = function(x, y) return x == y end,
  ["!="] = function(x, y) return x ~= y end,
}

---The quotient of `a`, by the high word of a product with the divisor's inverse.
---@param a kiln.glsl.Value
---@param divisor integer Above 2, and no power of two.
---@return kiln.glsl.Value
local function divide(a, divisor)
  local T, bits = a.type, 2
  while 1 << bits < divisor do
    bits = bits + 1
  end
  local what = ("over_%d%s"):format(divisor, a.natural and "_natural" or "")
  ---@param factor string
  ---@param inverse integer
  ---@return string
  local function high(factor, inverse)
    local left, right = values.new(all.uint, factor), values.literal(all.uint, inverse)
    return values.from_library(all.uint, "mul_hi_uint", left, right).code
  end
  return values.helper(what, T, { a }, function()
    if a.natural or T.signed then
      local size = a.natural and "uint(a)" or "uint(abs(a))"
      local product = high(size, (1 << (31 + bits)) // divisor + 1)
      local sign = a.natural and "" or " * sign(a)"
      return ("return %s(%s >> %d)%s;"):format(T.native, product, bits - 1, sign)
    end
    local product = high("a", (((1 << bits) - divisor) << 32) // divisor + 1)
    return ("uint high = %s;\nreturn (high + ((a - high) >> 1)) >> %d;"):format(product, bits - 1)
  end)
end

---@param op "/"|"%"
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value A constant above 1.
---@return kiln.glsl.Value?
local function by_constant(op, a, b)
  local T, divisor = a.type, b.numbers[1] --[[@as integer]]
  if divisor & (divisor - 1) == 0 then
    if T.signed and not a.natural then return nil end
    if op == "%" then
      return values.new(T, "(%s & %s)", a.code, values.literal(T, divisor - 1).code)
    end
    return values.new(T, "(%s >> %d)", a.code, math.floor(math.log(divisor, 2) + 0.5))
  end
  if op == "/" then return divide(a, divisor) end
  local what = ("modulo_%d%s"):format(divisor, a.natural and "_natural" or "")
  return values.helper(what, T, { a }, function(x)
    x.natural = a.natural
    return values.new(T, "(a - %s * %s)", divide(x, divisor).code, b.code)
  end)
end

---A better form of the operation, if there is one.
---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value Of the same type, or a count of bits that is in range.
---@return kiln.glsl.Value?
function M.simplify(op, a, b)
  if (a.type ~= all.int and a.type ~= all.uint) or not b.numbers then return nil end
  local x, y = a.numbers and a.numbers[1], b.numbers[1]
  if x then
    local result = folds[op](x --[[@as integer]], y --[[@as integer]])
    if type(result) == "boolean" then return values.literal(all.int, result and 1 or 0) end
    return result and values.literal(a.type, result)
  end
  return (op == "/" or op == "%") and y > 1 and b.natural and by_constant(op, a, b) or nil
end

---Whether the result is certain to be natural. A signed sum or product cannot wrap.
---@param op string
---@param a kiln.glsl.Value
---@param b kiln.glsl.Value
---@return boolean?
function M.stays_natural(op, a, b)
  if op == "&" then return a.natural or b.natural end
  if op == ">>" or op == "%" then return a.natural end
  return a.natural and b.natural and (op == "/" or (a.type.signed and (op == "+" or op == "*")))
end

return M
