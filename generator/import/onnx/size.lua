-- Sizes that vary at run time: sums of products of dims, and of quotients, minima and maxima of
-- such sums. They mix with integers in `+ - * // %`, and a result that does not vary is an integer.
--
-- There is one object for each form, so `a == b` says that both are the same at every size, and
-- `a ~= b` only that this is not known. `<` and `<=` refuse the node unless the ranges settle them,
-- and so does any use as a real number, in a loop or for an array.
local bounds = require("onnx.sizes.bounds")
local check = require("common.check")
local polynomial = require("onnx.sizes.polynomial")
local spell = require("onnx.sizes.spell")

---A dim, or a function of two polynomials.
---@class onnx.Atom
---@field id integer
---@field low integer
---@field high integer
---@field name? string A dim's.
---@field multiple? integer The dim is this many times the atom.
---@field kind? "floor"|"min"|"max"
---@field a? onnx.Polynomial
---@field b? onnx.Polynomial

---@class onnx.Size
---@field terms onnx.Polynomial
---@field low integer
---@field high integer
---@field tried? boolean At every size, where there are few enough. Its bounds are then reached.
---@operator add(onnx.Count): onnx.Count
---@operator sub(onnx.Count): onnx.Count
---@operator mul(onnx.Count): onnx.Count
---@operator idiv(onnx.Count): onnx.Count
---@operator mod(onnx.Count): onnx.Count
---@operator unm: onnx.Count
local Size = { __name = "onnx.Size" }

---@alias onnx.Count integer|onnx.Size

local MAX_MAGNITUDE, MAX_TEXT = 2 ^ 53, 1000
local TOO_LARGE = "a size that varies is too large or too complex"

local sizes, atoms, atom_count = {}, {}, 0

---@return boolean
function Size.is(thing) return getmetatable(thing) == Size end

---@return onnx.Polynomial
local function terms(n)
  if Size.is(n) then return n.terms end
  return polynomial.of(check(math.type(n) == "integer" and n, "it needs fixed sizes"))
end

local function key_of(p)
  local parts = {}
  for i, term in ipairs(p) do
    parts[i] = term.key .. ":" .. term.times
  end
  return table.concat(parts, " ")
end

---@return onnx.Count
local function sized(p)
  if polynomial.is_constant(p) then return polynomial.constant(p) end
  local key = key_of(p)
  if not sizes[key] then
    local low, high = bounds.interval(p)
    check(math.max(-low, high) < MAX_MAGNITUDE, TOO_LARGE)
    sizes[key] = setmetatable({ terms = p, low = math.floor(low), high = math.floor(high) }, Size)
  end
  return sizes[key]
end

local function new_atom(fields)
  atom_count = atom_count + 1
  fields.id = atom_count
  return fields
end

---@return onnx.Count
local function applied(kind, a, b, low, high)
  if low == high then return low end
  local key = kind .. key_of(terms(a)) .. "," .. key_of(terms(b))
  if not atoms[key] then
    check(#tostring(a) + #tostring(b) <= MAX_TEXT, TOO_LARGE)
    atoms[key] = new_atom({ kind = kind, a = terms(a), b = terms(b), low = low, high = high })
  end
  return sized(polynomial.of(1, atoms[key]))
end

---@param name string
---@param multiple integer Divides every size that it takes.
---@return onnx.Count
function Size.dim(name, min, max, multiple)
  if min == max then return min end
  local atom = { name = name, low = min // multiple, high = max // multiple, multiple = multiple }
  return sized(polynomial.of(multiple, new_atom(atom)))
end

---@return integer # It is never less.
function Size.least(n) return Size.is(n) and n.low or n end

---@return integer # It is never more.
function Size.most(n) return Size.is(n) and n.high or n end

---@param n onnx.Count
---@return onnx.Count # The same, with the narrowest bounds that can be found.
local function tried(n)
  if Size.is(n) and not n.tried then
    local low, high = bounds.exact(n.terms)
    n.tried, n.low, n.high = true, low or n.low, high or n.high
  end
  return n
end

---@return boolean # Whether `a <= b` is proved for every size.
function Size.at_most(a, b)
  if Size.most(a) <= Size.least(b) then return true end
  if Size.least(a) > Size.most(b) then return false end
  local room = b - a
  return Size.least(room) >= 0 or Size.least(tried(room)) >= 0
end

---@return boolean # Whether `a < b` is proved for every size.
local function below(a, b)
  if Size.most(a) < Size.least(b) then return true end
  return Size.least(a) < Size.most(b) and Size.at_most(a + 1, b)
end

local UNDECIDED = "whether %s %s %s depends on the size"

function Size.__le(a, b)
  return Size.at_most(a, b) or not check(below(b, a), UNDECIDED, a, "<=", b)
end

function Size.__lt(a, b)
  return below(a, b) or not check(Size.at_most(b, a), UNDECIDED, a, "<", b)
end

---@return boolean # Refuses the node unless the answer is the same at every size.
function Size.equal(a, b)
  return Size.at_most(a, b) and Size.at_most(b, a)
    or not check(below(a, b) or below(b, a), UNDECIDED, a, "==", b)
end

function Size.__add(a, b) return sized(polynomial.add(terms(a), terms(b))) end

function Size.__unm(a) return sized(polynomial.negated(a.terms)) end

function Size.__sub(a, b) return sized(polynomial.add(terms(a), polynomial.negated(terms(b)))) end

function Size.__mul(a, b) return sized(polynomial.multiply(terms(a), terms(b))) end

---@return onnx.Count? # a / b, if that is known to be whole.
function Size.quotient(a, b)
  if b == 0 then return nil end
  if not (Size.is(a) or Size.is(b)) then return a % b == 0 and a // b or nil end
  local quotient, rest = polynomial.divide(terms(a), terms(b))
  return #rest == 0 and sized(quotient) or nil
end

---@return onnx.Count # A divisor of both. For integers, the greatest.
function Size.gcd(a, b)
  if a == b then return a end
  return polynomial.gcd(polynomial.content(terms(a)), polynomial.content(terms(b)))
end

local function floor_of(a, b)
  local low, high = Size.least(a), Size.most(a)
  local small, large = math.max(Size.least(b), 1), Size.most(b)
  low, high = math.min(low // small, low // large), math.max(high // small, high // large)
  return applied("floor", a, b, low, high)
end

---Takes out all that can be, so that a chain of strides comes to one quotient, whatever its route.
---@param divisor integer Above 1.
local function floor_by_number(a, divisor)
  local constant = polynomial.constant(a.terms)
  local whole, rest = polynomial.divide(terms(a - constant), terms(divisor))
  local outside, left = sized(whole) + constant // divisor, constant % divisor
  if #rest == 0 then return outside end
  local inside, common = sized(rest), polynomial.gcd(polynomial.content(rest), divisor)
  if common > 1 then return outside + (inside // common + left // common) // (divisor // common) end
  if rest[1].times < 0 then return outside - (divisor - 1 - left - inside) // divisor end
  for _, term in ipairs(rest) do
    local inner = term.times == 1 and #term.atoms == 1 and term.atoms[1]
    if inner and inner.kind == "floor" and polynomial.is_constant(inner.b) then
      local by, others = sized(inner.b), inside + left - sized({ term })
      return outside + (sized(inner.a) + others * by) // (by * divisor)
    end
  end
  return outside + floor_of(inside + left, divisor)
end

function Size.__idiv(a, b)
  local whole = Size.quotient(a, b)
  if whole then return whole end
  if b < 0 then return -a // -b end
  check(b > 0, "a size is divided by zero")
  return Size.is(b) and floor_of(a, b) or floor_by_number(a, b)
end

function Size.__mod(a, b) return a - a // b * b end

function Size.__div() check(false, "it needs fixed sizes") end

Size.__pow = Size.__div

local function extreme(kind, a, b)
  if Size.at_most(a, b) then return kind == "min" and a or b end
  if Size.at_most(b, a) then return kind == "min" and b or a end
  if key_of(terms(b)) < key_of(terms(a)) and b ~= 0 or a == 0 then
    a, b = b, a
  end
  local pick = math[kind]
  return applied(kind, a, b, pick(Size.least(a), Size.least(b)), pick(Size.most(a), Size.most(b)))
end

---@return onnx.Count
function Size.min(a, b) return extreme("min", a, b) end

---@return onnx.Count
function Size.max(a, b) return extreme("max", a, b) end

function Size.__tostring(size) return spell(size.terms) end

---@param items any[]
---@return onnx.Atom[] # The dims on which any of them depends.
function Size.dims(items)
  local found = {}
  for _, item in ipairs(items) do
    if Size.is(item) then bounds.dims(item.terms, found) end
  end
  return found
end

return Size
