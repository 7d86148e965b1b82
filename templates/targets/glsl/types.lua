-- How GLSL holds OpenCL C's types. Narrow integers are extended to 32 bits, and a long is a uvec2
-- with its low word first. A vector that GLSL lacks is a struct of parts, and a pointer is an int.

local unit = require("targets.glsl.unit")

local M = {}

---The types that have no parts, by name.
---@type table<string, kiln.glsl.Type>
M.all = {}
local all = M.all --[[@as table<string, table>]]
all.void = { kind = "void", name = "void", size = 1, alignment = 1 }
all["?"] = { kind = "unknown", name = "?", size = 1, alignment = 1 }
for _, lanes in ipairs({ "", 2, 3, 4, 8, 16 }) do
  all["double" .. lanes] = { kind = "unknown", name = "double", size = 8, alignment = 8 }
end

-- In the order of rank: name, bits, GLSL's scalar, and the start of its vectors' names.
for rank, row in ipairs({
  { "bool", 8, "bool", "bvec" },
  { "char", 8, "int", "ivec" },
  { "uchar", 8, "uint", "uvec" },
  { "short", 16, "int", "ivec" },
  { "ushort", 16, "uint", "uvec" },
  { "int", 32, "int", "ivec" },
  { "uint", 32, "uint", "uvec" },
  { "long", 64, "uvec2" },
  { "ulong", 64, "uvec2" },
  { "half", 16, "float16_t", "f16vec" },
  { "float", 32, "float", "vec" },
}) do
  local name, bits, scalar, vector = table.unpack(row)
  for _, lanes in ipairs({ 1, 2, 3, 4, 8, 16 }) do
    local size = bits // 8 * (lanes == 3 and 4 or lanes)
    local T = { kind = "number", lanes = lanes, bits = bits, rank = rank }
    T.name, T.size, T.alignment = lanes == 1 and name or name .. lanes, size, size
    T.real, T.signed = name == "half" or name == "float", not name:find("^[ub]")
    T.native = lanes == 1 and scalar or vector and lanes <= 4 and vector .. lanes or nil
    all[T.name] = T
    T.lane, T.part = all[name], all[vector and name .. "4" or name]
  end
end

---The first unknown type that this one holds or points to.
---@param T kiln.glsl.Type
---@return kiln.glsl.Type|false|nil
local function unknown_in(T)
  if T.of then return unknown_in(T.of) end
  if T.members and T.unknown == nil then
    T.unknown = false -- A member may point to its own struct.
    for _, member in ipairs(T.members) do
      T.unknown = T.unknown or unknown_in(member.type) or false
    end
  end
  return T.kind == "unknown" and T or T.unknown
end

---@param T kiln.glsl.Type
---@return boolean
function M.is_known(T) return not unknown_in(T) end

---Refuses a double, and a type that is left to OpenCL's drivers.
---@param T kiln.glsl.Type
---@param owner string What has it.
function M.expect_known(T, owner)
  local unknown = unknown_in(T)
  if not unknown then return end
  if unknown.name == "double" then unit.refuse("there is no 'double'") end
  unit.refuse("'%s' has a type that only an OpenCL driver can know", owner)
end

---@param lane kiln.glsl.Type Or a vector of it.
---@param lanes integer
---@return kiln.glsl.Type
function M.vector(lane, lanes) return lanes == 1 and lane.lane or M.all[lane.lane.name .. lanes] end

local integers = { [8] = "char", [16] = "short", [32] = "int", [64] = "long" }

---The integers of the same size and width.
---@param T kiln.glsl.Type
---@param signed boolean
---@return kiln.glsl.Type
function M.integer(T, signed)
  return M.vector(M.all[(signed and "" or "u") .. integers[T.bits]], T.lanes)
end

---What a value of this type is made of. For a union, that is just words.
---@param T kiln.glsl.Type An array or a record.
---@return kiln.glsl.Member[]
function M.members(T)
  if T.kind == "record" and not T.union then return T.members end
  local of = T.of or M.vector(M.all[T.alignment < 4 and "uchar" or "uint"], 1)
  local members = {}
  for i = 1, T.size // of.size do
    members[i] = { offset = (i - 1) * of.size, type = of }
  end
  return members
end

---@param member kiln.glsl.Member
---@return string
function M.field(member)
  return member.name and unit.once(member, function() return unit.name(member.name) end)
    or "at" .. member.offset
end

---Of a cooperative matrix: a, b or c.
---@param T kiln.glsl.Type
---@return string?
function M.matrix_use(T) return T.members and T.name:match("kiln_matrix_([abc])_%d") end

---@param T kiln.glsl.Type
---@return boolean
function M.holds_matrix(T)
  for _, member in ipairs(T.members or {}) do
    if M.holds_matrix(member.type) then return true end
  end
  return M.matrix_use(T) ~= nil or T.kind == "array" and M.holds_matrix(T.of)
end

---@param T kiln.glsl.Type A cooperative matrix.
---@param element kiln.glsl.Type
---@return string
function M.spell_matrix(T, element)
  local use, m, n, k = T.name:match("([abc])_(%d+)x(%d+)x(%d+)")
  local name = ("kiln_matrix_%s_%s"):format(use, element.name)
  local forms = { a = { m, k, "A" }, b = { k, n, "B" }, c = { m, n, "Accumulator" } }
  unit.matrix = { tonumber(m), tonumber(n), tonumber(k) }
  unit.extensions.GL_KHR_cooperative_matrix = true
  unit.extensions.GL_KHR_memory_scope_semantics = true
  return unit.once(name, function()
    local form = "#define %s coopmat<%s, gl_ScopeSubgroup, %s, %s, gl_MatrixUse%s>\n"
    table.insert(unit.structs, form:format(name, M.spell(element), table.unpack(forms[use])))
    return name
  end)
end

---@param T kiln.glsl.Type
---@return string
local function declare_struct(T)
  local use = M.matrix_use(T)
  if use then return M.spell_matrix(T, use == "c" and M.all.float or M.all.half) end
  local name, fields = unit.name(T.lanes and "kiln_" .. T.name or T.name), {}
  for i = 1, T.lanes and T.lanes // T.part.lanes or 0 do
    fields[i] = ("%s p%d;"):format(M.spell(T.part), i - 1)
  end
  for i, member in ipairs(T.lanes and {} or M.members(T)) do
    fields[i] = ("%s %s;"):format(M.spell(member.type), M.field(member))
  end
  if #fields == 0 then unit.refuse("%s needs a member", T.name) end
  unit.structs[#unit.structs + 1] = ("struct %s { %s };\n"):format(name, table.concat(fields, " "))
  return name
end

---Asks for the extension that values of this type need.
---@param T kiln.glsl.Type
function M.enable(T)
  if T.lane == M.all.half then
    unit.extensions.GL_EXT_shader_explicit_arithmetic_types_float16 = true
  end
end

---@param T kiln.glsl.Type
---@return string
function M.spell(T)
  M.enable(T)
  if T.native then return T.native end
  if T.kind == "void" then return "void" end
  if T.kind == "pointer" or T.kind == "event" then return "int" end
  if T.kind == "array" then
    if T.length < 1 then unit.refuse("an array needs a length that is known, and not zero") end
    local element, lengths = M.spell(T.of):match("^([^[]*)(.*)")
    return ("%s[%d]%s"):format(element, T.length, lengths)
  end
  M.expect_known(T, "this")
  if not T.lanes and not T.members then unit.refuse("a value of this type cannot be kept") end
  return unit.once(T, function() return declare_struct(T) end)
end

return M
