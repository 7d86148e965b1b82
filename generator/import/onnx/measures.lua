-- Shape arithmetic: small tensors whose elements are known as sizes, though some of those vary.
-- Each has steps that make it too, so whatever does not look at `elements` is still right.
local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local folds = require("onnx.folds")
local list = require("onnx.list")
local move = require("onnx.move")
local progression = require("onnx.progression")

---A float that is no whole number at some sizes.
---@alias onnx.Ratio {over: onnx.Size, under: integer}

---@alias onnx.Measure number|onnx.Size|onnx.Ratio

local M = { MAX_COUNT = 64 }

local EXACT = 1 << 23 -- Below this, no quotient of floats is rounded to a whole number.
local FINEST = 1 << 10 -- The least factor that is followed is one over this.
local LIMITS = { float = EXACT, int = 0x7fffffff, long = 0x7fffffff }

local function is_ratio(element) return type(element) == "table" and not Size.is(element) end

local function is_number(element) return type(element) == "number" end

local function within(n, limit) return Size.least(n) >= -limit and Size.most(n) <= limit end

---@return onnx.Value # Of one element.
local function made(type, element)
  if is_number(element) then return Value.of(type, { 1 }, { element }) end
  if type ~= "float" then return progression.make(type, element, 1, 1) end
  local whole = progression.make("int", element.over or element, 1, 1):laid()
  local real = Tensor.computed("cast", { src = whole }, type, { 1 })
  real.step.typed = true
  if not is_ratio(element) then return Value.stored(real, { 1 }) end
  return Value.step("div", { a = real, b = element.under + 0.0 }, type, { 1 })
end

---@param elements onnx.Measure[]
---@return onnx.Value # A constant, if none varies.
function M.of(type, shape, elements)
  if list.all(elements, is_number) then return Value.of(type, shape, elements) end
  local parts = list.map(elements, function(element) return made(type, element) end)
  local value = move.concat(parts, 1):reshape(shape)
  value.elements = elements
  return value
end

---@param items (onnx.Measure|onnx.Count)[]
---@return onnx.Atom[] # The dims on which any of them depends.
function M.dims(items)
  return Size.dims(list.map(items, function(item) return is_ratio(item) and item.over or item end))
end

---@param values onnx.Value[]
---@return boolean # Whether all their elements are known, and some vary.
function M.among(values)
  return not list.all(values, function(value) return not value.elements end)
    and list.all(values, function(value)
      return (value.array or value.elements) and value.count <= M.MAX_COUNT
    end)
end

---Moves known elements, by moving constants that number them.
---@param values onnx.Value[] Of one type.
---@param action fun(numbered: onnx.Value[]): onnx.Value[]
---@return onnx.Value[]? # Nil if its results are too large or are no constants.
function M.moved(values, action)
  local all = {}
  local results = action(list.map(values, function(value)
    local first = #all + 1
    all = list.join(all, value.elements or value:numbers())
    return Value.of("int", value.shape, list.range(first, #all))
  end))
  if not list.all(results, function(x) return x.array and x.count <= M.MAX_COUNT end) then
    return nil
  end
  return list.map(
    results,
    function(x) return M.of(values[1].type, x.shape, list.pick(all, x:numbers())) end
  )
end

local function truncated(a, b)
  if b == 1 then return a end
  if b < 0 then return -truncated(a, -b) end
  if Size.at_most(0, a) then return a // b end
  return Size.max(a, 0) // b - Size.max(-a, 0) // b
end

local function truth(condition) return condition and 1 or 0 end

-- Where folds.lua's own would not do for sizes.
local WHOLE = {
  abs = function(a) return Size.max(a, -a) end,
  div = truncated,
  equal = function(a, b) return truth(Size.equal(a, b)) end,
  not_equal = function(a, b) return truth(not Size.equal(a, b)) end,
  max = Size.max,
  min = Size.min,
  mod = function(a, b, _, scalars) return scalars.fmod and a - truncated(a, b) * b or a % b end,
}
for _, op in ipairs(list.words("add greater greater_equal less less_equal mul neg sub")) do
  WHOLE[op] = folds.elementwise(op, {})
end

---@return onnx.Count? over Nil for a number that is no small multiple of one over `FINEST`.
---@return integer under
local function fraction(element)
  if is_ratio(element) then return element.over, element.under end
  if Size.is(element) then return element, 1 end
  local over = math.abs(element) <= EXACT and math.tointeger(element * FINEST)
  if not over then return nil, 1 end
  local common = Size.gcd(over, FINEST) --[[@as integer]]
  return over // common, FINEST // common
end

---@return onnx.Measure?
local function ratio(over, under)
  local common = Size.gcd(over, under)
  over, under = over // common, under // common
  if not (within(over, EXACT) and under <= EXACT) then return nil end
  if not Size.is(over) then return over / under end
  return under == 1 and over or { over = over, under = under }
end

---Only `floor`, `ceil` or a cast may follow a quotient that a float cannot hold exactly.
---@return onnx.Measure? # Nil if the result would depend on how floats are rounded.
local function real(op, a, b)
  local p, q = fraction(a)
  local r, s = fraction(b or 0.0)
  if not (p and r) then return nil end
  if op == "floor" then return ratio(p // q, 1) end
  if op == "ceil" then return ratio(-(-p // q), 1) end
  if q & q - 1 ~= 0 or s & s - 1 ~= 0 or op == "mod" or not WHOLE[op] then return nil end
  if op == "mul" then return ratio(p * r, q * s) end
  if op == "div" then
    if not Size.is(r) then return r > 0 and ratio(p * s, q * r) or nil end
    local whole = Size.at_most(1, r) and Size.quotient(p * s, r)
    return whole and ratio(whole, q) or nil
  end
  local result = WHOLE[op](p * s, r * q)
  return folds.COMPARISONS[op] and result or ratio(result, q * s)
end

---@param type string The operands'.
---@return onnx.Measure
local function applied(op, type, scalars, a, b, c)
  if op == "select" then return a ~= 0 and b or c end
  if is_number(a) and is_number(b or 0) then return folds.elementwise(op, scalars)(a, b) end
  if type == "float" then
    local dim = M.dims({ a, b })[1]
    return check(real(op, a, b), "a float that depends on %s would be rounded", dim.name)
  end
  return check(WHOLE[op], "%s is not worked out for sizes that vary", op)(a, b, nil, scalars)
end

---@param element fun(index: integer): onnx.Measure From 1.
---@return onnx.Value? # Nil if that refuses, or gives more than the type holds.
---@return string? why
local function attempt(type, shape, element)
  local ok, result = pcall(list.make, list.count(shape), function(i)
    local n = element(i)
    if is_number(n) then return Value.filled(type, {}, n):number() end
    local fits = is_ratio(n) or LIMITS[type] and within(n, LIMITS[type])
    check(fits, "%s is not followed as a %s", n, type)
    return n
  end)
  if ok then return M.of(type, shape, result), nil end
  return nil, tostring(result)
end

---@param operands onnx.Value[]
---@return onnx.Value? # Nil if the elements cannot be worked out.
---@return string? why
function M.elementwise(op, operands, type, shape, scalars)
  if not (M.among(operands) and list.count(shape) <= M.MAX_COUNT) then return nil end
  if not folds.elementwise(op, scalars) then return nil end
  local lists = list.map(operands, function(operand)
    local numbered = Value.of("int", operand.shape, list.range(1, operand.count))
    return list.pick(operand.elements or operand:numbers(), move.expand(numbered, shape):numbers())
  end)
  return attempt(type, shape, function(i)
    local row = list.map(lists, function(elements) return elements[i] end)
    return applied(op, operands[#operands].type, scalars, table.unpack(row))
  end)
end

---@param x onnx.Value
---@return onnx.Value?
---@return string? why
function M.cast(x, type)
  if not x.elements or type == "half" or type == "double" then return nil end
  return attempt(type, x.shape, function(i)
    local element = x.elements[i]
    if is_number(element) then return element end
    local over, under = fraction(element)
    return type == "bool" and truth(not Size.equal(over, 0)) or truncated(over, under)
  end)
end

---@param x onnx.Value
---@param shape integer[] The result's.
---@return onnx.Value? # Only if it is one element.
---@return string? why
function M.reduce(op, x, shape)
  if not x.elements or op == "mean" or list.count(shape) ~= 1 then return nil end
  return attempt(x.type, shape, function()
    local total = x.elements[1]
    for i = 2, x.count do
      total = applied(folds.COMBINE[op], x.type, {}, total, x.elements[i])
    end
    return total
  end)
end

return M
