-- Pointers. Each points into a root that is known at build time, so at run time it is only an int,
-- which counts in units of its target's alignment. Within an expression its offset is kept as a
-- sum, so that a cast divides no more than it must, and alignment can be seen.

local convert = require("targets.glsl.convert")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local M = {}

---In bytes: the constant, and the product of each pair.
---@alias kiln.glsl.Offset {constant: integer, [integer]: [integer, string]}

local WIDEST = 16 -- Bytes in one access.

---@param pointer kiln.glsl.Value
---@return kiln.glsl.Offset
local function offset_of(pointer)
  return pointer.offset or { constant = 0, { pointer.type.of.alignment, pointer.code } }
end

---@param offset kiln.glsl.Offset
---@return integer A power of two that divides it.
local function alignment_of(offset)
  local bits = offset.constant | WIDEST
  for _, term in ipairs(offset) do
    bits = bits | term[1]
  end
  return bits & -bits
end

---@param offset kiln.glsl.Offset
---@param size integer A power of two that divides it at run time.
---@return string
local function divide(offset, size)
  local whole, rest = {}, { constant = offset.constant % size }
  for _, term in ipairs(offset) do
    if term[1] % size ~= 0 then
      rest[#rest + 1] = term
    else
      local factor = values.literal(types.all.int, term[1] // size).code
      whole[#whole + 1] = factor == "1" and term[2] or ("%s * %s"):format(term[2], factor)
    end
  end
  if #rest > 0 then
    local fine = alignment_of(rest)
    whole[#whole + 1] = ("(%s >> %d)"):format(divide(rest, fine), math.log(size // fine, 2))
  end
  local constant = values.literal(types.all.int, offset.constant // size).code
  if #whole == 0 then return constant end
  if constant ~= "0" then whole[#whole + 1] = constant end
  return ("(%s)"):format(#whole == 1 and values.bare(whole[1]) or table.concat(whole, " + "))
end

---@param to kiln.glsl.Type
---@param root kiln.glsl.Root?
---@param offset kiln.glsl.Offset
---@return kiln.glsl.Value
function M.new(to, root, offset)
  if not to.lanes and types.holds_matrix(to) then
    unit.refuse("a matrix has no address: keep it in a private variable, and pass it by value")
  end
  local T = { kind = "pointer", of = to, size = 4, alignment = 4 }
  return { type = T, code = divide(offset, to.alignment), root = root, offset = offset }
end

---The same place, or some bytes further, as a pointer to that type.
---@param to kiln.glsl.Type
---@param pointer kiln.glsl.Value
---@param bytes? integer
---@return kiln.glsl.Value
function M.cast(to, pointer, bytes)
  local offset = offset_of(pointer)
  local moved = { constant = offset.constant + (bytes or 0), table.unpack(offset) }
  return M.new(to, pointer.root, moved)
end

---@param offset kiln.glsl.Offset
---@param factor integer
---@param count kiln.glsl.Value
local function add_terms(offset, factor, count)
  if count.numbers then
    offset.constant = offset.constant + factor * convert.to(types.all.int, count).numbers[1]
  elseif count.terms and #offset < 64 then
    for _, term in ipairs(count.terms) do
      add_terms(offset, factor * term[1], term[2])
    end
  else
    offset[#offset + 1] = { factor, convert.to(types.all.int, count).code }
  end
end

---@param pointer kiln.glsl.Value
---@param count kiln.glsl.Value
---@param step? integer Elements for each of the count.
---@return kiln.glsl.Value
function M.add(pointer, count, step)
  local to, own = pointer.type.of, offset_of(pointer)
  local offset = { constant = own.constant, table.unpack(own) }
  add_terms(offset, to.size * (step or 1), count)
  return M.new(to, pointer.root, offset)
end

---The most bytes, up to the widest access, that it is known to be aligned to.
---@param pointer kiln.glsl.Value
---@param promised integer
---@return integer
function M.alignment(pointer, promised)
  return math.min(math.max(alignment_of(offset_of(pointer)), promised), WIDEST)
end

---Where it points, in units of that many bytes.
---@param pointer kiln.glsl.Value
---@param size integer
---@return kiln.glsl.Value
function M.index(pointer, size)
  local offset = offset_of(pointer)
  if #offset == 0 then return values.literal(types.all.int, offset.constant // size) end
  return values.new(types.all.int, divide(offset, size))
end

---The pointer without the whole vectors of its constant part, and the bytes of those.
---@param pointer kiln.glsl.Value
---@return kiln.glsl.Value, integer
function M.split(pointer)
  local bytes = offset_of(pointer).constant // WIDEST * WIDEST
  return M.cast(pointer.type.of, pointer, -bytes), bytes
end

---The reverse of `index`.
---@param like kiln.glsl.Value
---@param index string
---@param size integer
---@return kiln.glsl.Value
function M.at(like, index, size)
  return M.new(like.type.of, like.root, { constant = 0, { size, index } })
end

---@param pointer kiln.glsl.Value
---@return kiln.glsl.Root
function M.root(pointer)
  return pointer.root or unit.refuse("a pointer needs a base that is known at build time")
end

---Whether it is not null, which must be known at build time.
---@param pointer kiln.glsl.Value
---@return boolean
function M.is_set(pointer)
  local root = pointer.root
  if pointer.null then return false end
  if root and root.optional then
    unit.refuse("'%s' is optional, so a pointer into it cannot be tested", root.written)
  elseif not root or root.held and #offset_of(pointer) > 0 then
    return unit.refuse("a pointer that may change cannot be tested")
  end
  root.tested = true
  return true
end

return M
