-- Built-ins of cooperative matrices. targets/opencl/matrices.lua declares them to the front end.

local pointers = require("targets.glsl.pointers")
local roots = require("targets.glsl.roots")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local all = types.all

local M = { named = {}, patterns = {} }

local UNIT = 16 -- Bytes. Vulkan wants a matrix's start and its stride to be multiples of this.

local layouts = {
  [0] = "gl_CooperativeMatrixLayoutRowMajor",
  [1] = "gl_CooperativeMatrixLayoutColumnMajor",
}

---Whether the pointer is known not to be aligned. Most are known only at run time.
---@param start kiln.glsl.Value
---@return boolean
local function is_skewed(start)
  local constant = start.offset and start.offset.constant or 0
  local rest = pointers.cast(start.type.of, start, -constant)
  return constant % UNIT ~= 0 and pointers.alignment(rest, 1) == UNIT
end

---A load or a store, which becomes a function of `given`.
---@class kiln.glsl.MatrixAccess
---@field what string Tells it from others.
---@field given kiln.glsl.Value[] The start in units, and the stride in elements.
---@field stored string The matrix's type in memory.
---@field place string What follows the matrix in GLSL's call.

---@param arguments kiln.glsl.Value[]
---@param writes boolean
---@return kiln.glsl.MatrixAccess
local function access(arguments, writes)
  local matrix, start, stride, order = table.unpack(arguments)
  local element, root = start.type.of, pointers.root(start)
  local layout = order.numbers and layouts[order.numbers[1]]
    or unit.refuse("a matrix's layout must be KILN_ROW_MAJOR or KILN_COLUMN_MAJOR")
  if root.space == "private" then unit.refuse("a matrix must be in global or local memory") end
  if is_skewed(start) or stride.numbers and stride.numbers[1] * element.size % UNIT ~= 0 then
    unit.refuse("a matrix's start and stride must be multiples of %d bytes", UNIT)
  end
  if element == all.half and types.matrix_use(matrix.type) == "c" then unit.half_sums = true end
  local array, scale = roots.array(root, writes)
  local verb = writes and "store" or "load"
  return {
    what = ("%s_%s%d_%s"):format(verb, element.name, order.numbers[1], root.name),
    given = { pointers.index(start, UNIT), stride },
    stored = types.spell_matrix(matrix.type, element),
    place = ("%s, uint(a) * %s, b / %du * %s, %s"):format(
      array,
      scale,
      UNIT // element.size,
      scale,
      layout
    ),
  }
end

---@type kiln.glsl.Builtin
function M.named.kiln_matrix_load(T, arguments)
  local load = access(arguments, false)
  return values.helper(load.what, T, load.given, function()
    local result = load.stored == types.spell(T) and "m" or types.spell(T) .. "(m)"
    return ("%s m;\ncoopMatLoad(m, %s);\nreturn %s;"):format(load.stored, load.place, result)
  end)
end

---@type kiln.glsl.Builtin
function M.named.kiln_matrix_store(T, arguments)
  local store, matrix = access(arguments, true), arguments[1]
  return values.helper(store.what, T, { store.given[1], store.given[2], matrix }, function()
    local value = store.stored == types.spell(matrix.type) and "c" or store.stored .. "(c)"
    return ("coopMatStore(%s, %s);"):format(value, store.place)
  end)
end

---@type kiln.glsl.Builtin
function M.named.kiln_matrix_mma(T, arguments)
  types.spell(T)
  return values.call(T, "coopMatMulAdd", arguments)
end

return M
