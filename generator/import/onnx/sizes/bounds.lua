-- What a polynomial can come to, over the ranges of its dims.
local polynomial = require("onnx.sizes.polynomial")

local M = {}

local MAX_POINTS = 1 << 14

local function product(a_low, a_high, b_low, b_high)
  local a, b, c, d = a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high
  return math.min(a, b, c, d), math.max(a, b, c, d)
end

---Takes each atom to vary alone, so the bounds hold but may not be reached.
---@param p onnx.Polynomial
---@return number low A real, which cannot overflow.
---@return number high
function M.interval(p)
  local first, second = polynomial.factors(p)
  if first and second then
    local low, high = M.interval(first)
    return product(low, high, M.interval(second))
  end
  local low, high = 0.0, 0.0
  for _, term in ipairs(p) do
    local least, most = term.times + 0.0, term.times + 0.0
    for _, atom in ipairs(term.atoms) do
      least, most = product(least, most, atom.low, atom.high)
    end
    low, high = low + least, high + most
  end
  return low, high
end

---@param p onnx.Polynomial
---@param found? table Those of other polynomials.
---@return onnx.Atom[] # The dims that it depends on.
function M.dims(p, found)
  found = found or {}
  for _, term in ipairs(p) do
    for _, atom in ipairs(term.atoms) do
      if not atom.name then
        M.dims(atom.b, M.dims(atom.a, found))
      elseif not found[atom] then
        found[atom], found[#found + 1] = true, atom
      end
    end
  end
  return found
end

local APPLY = { floor = function(a, b) return a // b end, min = math.min, max = math.max }

---@param point table<onnx.Atom, integer> A value for each dim.
local function evaluate(p, point)
  local sum = 0
  for _, term in ipairs(p) do
    local value = term.times
    for _, atom in ipairs(term.atoms) do
      value = value
        * (point[atom] or APPLY[atom.kind](evaluate(atom.a, point), evaluate(atom.b, point)))
    end
    sum = sum + value
  end
  return sum
end

---Tries every size of every dim.
---@param p onnx.Polynomial
---@return integer? low Nil if there are too many.
---@return integer? high
function M.exact(p)
  local dims, points, point = M.dims(p), 1.0, {}
  for _, dim in ipairs(dims) do
    points = points * (dim.high - dim.low + 1)
  end
  if points > MAX_POINTS then return nil end
  local low, high = math.maxinteger, math.mininteger
  for index = 0, math.tointeger(points) - 1 do
    local rest = index
    for _, dim in ipairs(dims) do
      local count = dim.high - dim.low + 1
      point[dim], rest = dim.low + rest % count, rest // count
    end
    local value = evaluate(p, point)
    low, high = math.min(low, value), math.max(high, value)
  end
  return low, high
end

return M
