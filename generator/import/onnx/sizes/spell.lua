-- Writes a polynomial as an expression of a spec, where `/` rounds toward zero.
local bounds = require("onnx.sizes.bounds")
local polynomial = require("onnx.sizes.polynomial")

local spell

---@return string # In brackets, if it has one of the operators outside any.
local function bracketed(text, operators)
  return text:gsub("%b()", ""):find("[" .. operators .. "]") and "(" .. text .. ")" or text
end

local function spell_atom(atom)
  if atom.name then return atom.name end
  local a, b = spell(atom.a), spell(atom.b)
  if atom.kind ~= "floor" then return ("%s(%s, %s)"):format(atom.kind, a, b) end
  local spare = polynomial.add(polynomial.of(1), polynomial.negated(atom.b))
  local exact = polynomial.add(atom.a, spare)
  local signed = bounds.interval(atom.a) < 0
  if signed or polynomial.constant(exact) == 0 and #exact < #atom.a then
    return ("ceil_div(%s, %s)"):format(spell(exact), b)
  end
  return bracketed(a, "+-") .. " / " .. bracketed(b, "+*/-")
end

---A dim's atom counts its multiples, so the term is divided by those.
---@return string # Without its sign.
local function spell_term(term)
  local times, multiple, factors = math.abs(term.times), 1, {}
  for i, atom in ipairs(term.atoms) do
    factors[i], multiple = spell_atom(atom), multiple * (atom.multiple or 1)
  end
  local common = polynomial.gcd(times, multiple)
  if times ~= common or #factors == 0 then table.insert(factors, 1, tostring(times // common)) end
  for i, factor in ipairs(#factors > 1 and factors or {}) do
    factors[i] = bracketed(factor, "/")
  end
  return table.concat(factors, " * ") .. (multiple ~= common and " / " .. multiple // common or "")
end

---@param p onnx.Polynomial
---@return string
function spell(p)
  local first, second = polynomial.factors(p)
  if first and second then
    return bracketed(spell(first), "+/-") .. " * " .. bracketed(spell(second), "+/-")
  end
  local added, taken = {}, {}
  for _, term in ipairs(p) do
    table.insert(term.times > 0 and added or taken, spell_term(term))
  end
  if #added == 0 then return #taken == 0 and "0" or "-" .. table.concat(taken, " - ") end
  return table.concat({ table.concat(added, " + "), table.unpack(taken) }, " - ")
end

return spell
