-- What the standard ops compute, for folding constants. Other ops are left to steps.
local check = require("common.check")
local list = require("onnx.list")

local M = { COMPARISONS = list.set("equal not_equal less less_equal greater greater_equal") }

local function truth(condition) return condition and 1 or 0 end

local function divisor(b)
  check(b ~= 0 or math.type(b) == "float", "an integer constant is divided by zero")
  return b
end

local function round(x)
  if x % 1 ~= x % 1 then return x end -- Infinite, or not a number.
  local below = x // 1
  local up = x - below > 0.5 or (x - below == 0.5 and below % 2 == 1)
  return up and below + 1 or below
end

local function power(base, exponent)
  if math.type(base) == "float" then return base ^ exponent end
  if exponent < 0 then return math.abs(base) == 1 and power(base, exponent & 1) or 0 end
  if exponent == 0 then return 1 end
  return power(base * base, exponent >> 1) * (exponent & 1 == 1 and base or 1)
end

local FOLDS = {
  abs = function(x) return math.abs(x) end,
  neg = function(x) return -x end,
  floor = function(x) return x // 1 end,
  ceil = function(x) return -(-x // 1) end,
  round = round,
  sqrt = function(x) return math.sqrt(x) end,
  exp = function(x) return math.exp(x) end,
  log = function(x) return math.log(x) end,
  sin = function(x) return math.sin(x) end,
  cos = function(x) return math.cos(x) end,
  reciprocal = function(x) return 1 / x end,
  sign = function(x) return x > 0 and 1 or x < 0 and -1 or x end,
  logical_not = function(x) return 1 - x end,
  add = function(a, b) return a + b end,
  sub = function(a, b) return a - b end,
  mul = function(a, b) return a * b end,
  div = function(a, b)
    return math.type(a) == "float" and a / b or (a - math.fmod(a, divisor(b))) // b
  end,
  mod = function(a, b) return a % divisor(b) end,
  pow = power,
  min = function(a, b) return (a < b or a ~= a) and a or b end,
  max = function(a, b) return (a > b or a ~= a) and a or b end,
  equal = function(a, b) return truth(a == b) end,
  not_equal = function(a, b) return truth(a ~= b) end,
  less = function(a, b) return truth(a < b) end,
  less_equal = function(a, b) return truth(a <= b) end,
  greater = function(a, b) return truth(a > b) end,
  greater_equal = function(a, b) return truth(a >= b) end,
  logical_and = function(a, b) return a & b end,
  logical_or = function(a, b) return a | b end,
  logical_xor = function(a, b) return a ~ b end,
  select = function(condition, a, b) return condition ~= 0 and a or b end,
}

---@return (fun(...: number): number)?
function M.elementwise(op, scalars)
  if scalars.fmod then
    return function(a, b) return math.fmod(a, divisor(b)) end
  end
  return FOLDS[op]
end

M.COMBINE = { sum = "add", mean = "add", product = "mul", reduce_min = "min", reduce_max = "max" }

---@param read fun(index: integer): number
---@return fun(row: integer): number # Reduces one row of that length.
function M.reduction(op, read, length)
  local combine = FOLDS[M.COMBINE[op]]
  return function(row)
    local total = read(row * length)
    for i = 1, length - 1 do
      total = combine(total, read(row * length + i))
    end
    return op == "mean" and FOLDS.div(total, length) or total
  end
end

return M
