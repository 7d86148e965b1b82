-- Polynomials with whole coefficients. Equal ones have the same terms in the same order.
local check = require("common.check")

---@class onnx.Monomial
---@field times integer Never 0.
---@field atoms onnx.Atom[] Its factors, by their ids. The constant term has none.
---@field key string Sorts terms by falling degree, in an order that products keep.

---@alias onnx.Polynomial onnx.Monomial[]

local M = {}

local MAX_TERMS, MAX_DEGREE, MAX_COEFFICIENT = 64, 9, 2 ^ 53

local function check_limit(holds) check(holds, "a size that varies is too large or too complex") end

local function term(times, atoms)
  check_limit(#atoms <= MAX_DEGREE and math.abs(times + 0.0) < MAX_COEFFICIENT)
  table.sort(atoms, function(a, b) return a.id < b.id end)
  local key = tostring(MAX_DEGREE - #atoms)
  for _, atom in ipairs(atoms) do
    key = key .. ("%08x"):format(atom.id)
  end
  return { times = times, atoms = atoms, key = key }
end

local function collected(terms)
  table.sort(terms, function(a, b) return a.key < b.key end)
  local result = {}
  for _, each in ipairs(terms) do
    local last = result[#result]
    if last and last.key == each.key then
      each = term(table.remove(result).times + each.times, each.atoms)
    end
    if each.times ~= 0 then table.insert(result, each) end
  end
  check_limit(#result <= MAX_TERMS)
  return result
end

---@param times integer
---@param atom? onnx.Atom
---@return onnx.Polynomial
function M.of(times, atom) return times == 0 and {} or { term(times, { atom }) } end

---@param p onnx.Polynomial
---@return integer # Its constant term.
function M.constant(p) return #p > 0 and #p[#p].atoms == 0 and p[#p].times or 0 end

---@return boolean
function M.is_constant(p) return #p == 0 or #p[1].atoms == 0 end

local function joined(a, b) return table.move(b, 1, #b, #a + 1, { table.unpack(a) }) end

---@return onnx.Polynomial
function M.add(p, q) return collected(joined(p, q)) end

---@return onnx.Polynomial
function M.multiply(p, q)
  local terms = {}
  for _, a in ipairs(p) do
    for _, b in ipairs(q) do
      check_limit(math.abs((a.times + 0.0) * b.times) < MAX_COEFFICIENT)
      table.insert(terms, term(a.times * b.times, joined(a.atoms, b.atoms)))
    end
  end
  return collected(terms)
end

---@return onnx.Polynomial
function M.negated(p) return M.multiply(p, M.of(-1)) end

---@return onnx.Monomial? # If `b` divides `a`.
local function term_quotient(a, b)
  local atoms, matched = {}, 0
  for _, atom in ipairs(a.atoms) do
    if atom == b.atoms[matched + 1] then
      matched = matched + 1
    else
      table.insert(atoms, atom)
    end
  end
  local divides = matched == #b.atoms and a.times % b.times == 0
  return divides and term(a.times // b.times, atoms) or nil
end

---Long division.
---@param q onnx.Polynomial Not zero.
---@return onnx.Polynomial quotient
---@return onnx.Polynomial rest The first term of `q` divides none of its terms.
function M.divide(p, q)
  local quotient, rest = {}, {}
  while #p > 0 do
    local part = term_quotient(p[1], q[1])
    table.insert(part and quotient or rest, part or p[1])
    p = M.add(p, M.negated(part and M.multiply({ part }, q) or { p[1] }))
    check_limit(#quotient + #rest <= MAX_TERMS)
  end
  return quotient, rest
end

---@return integer
function M.gcd(a, b) return b == 0 and math.abs(a) or M.gcd(b, a % b) end

---@return integer # The greatest common divisor of its coefficients.
function M.content(p)
  local common = 0
  for _, each in ipairs(p) do
    common = M.gcd(common, each.times)
  end
  return common
end

---@return onnx.Polynomial? # Neither factor is constant.
---@return onnx.Polynomial?
function M.factors(p)
  for _, atom in ipairs(#p > 1 and #p[1].atoms > 1 and p[1].atoms or {}) do
    local beside = M.divide(p, M.of(1, atom))
    beside = M.divide(beside, M.of(M.content(beside) * (beside[1].times < 0 and -1 or 1)))
    local other, rest = M.divide(p, beside)
    if #rest == 0 then return other, beside end
  end
end

return M
