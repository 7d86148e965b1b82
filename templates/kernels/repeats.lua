-- Reads an operand of a flat elementwise kernel that is smaller than the result. Its broadcast axes
-- are adjacent, so it is [outer, 1, inner] to the result's [outer, span / inner, inner].

local code = require("lang.code")
local index = require("kernels.tiled.index")
local memory = require("lang.memory")
local native = require("native")

local M = {}

local BROADCAST = "@.shape[-1 - q] != dst.shape[-1 - q]"
local INNER = ("product(p, 5, any(q, p + 1, %s) ? 1 : dst.shape[-1 - p])"):format(BROADCAST)
local SPAN = ("product(p, 5, any(q, 5, q >= p && %s) ? dst.shape[-1 - p] : 1)"):format(BROADCAST)

-- Of the operand `@`. Indices must be small enough to divide by a multiplication.
M.condition = "dst.count < 1 << 30 && @.contiguous && "
  .. ("@.count * %s == dst.count * %s"):format(SPAN, INNER)

local sizes = {
  known = function(expression) return native.known(0, expression) end,
  uniform = code.uniform,
}

---@param self kiln.Object
---@param at string Code for a flat index of the result.
---@return string index That of the operand's element there.
local function locate(self, at)
  local inner, span = INNER:gsub("@", self.name), (SPAN:gsub("@", self.name))
  local skipped = index.quotient(sizes, at, inner) .. " - " .. index.quotient(sizes, at, span)
  return ("%s - (%s) * %s"):format(at, skipped, code.uniform(inner))
end

---@param self kiln.Object
---@param T kiln.Type
---@param lanes integer
---@return string statements That return the vector at the result's index `i`.
function M.read(self, T, lanes)
  local vector, each = T:vector(lanes), {}
  local function holds(form) return code.uniform((form:gsub("@", self.name))) end
  local in_step = holds(("%s %% %d == 0 && @.alignment >= 16"):format(INNER, lanes))
  local alike = holds(("%s == 1 && %s %% %d == 0"):format(INNER, SPAN, lanes))
  local at = code.helper(
    "kiln_" .. self.name .. "_repeated",
    "int",
    "KILN_PARAMS, int i",
    function() return "return " .. locate(self, "i") .. ";" end
  )
  for lane = 0, lanes - 1 do
    local place = ("min(i + %d, %s)"):format(lane, code.uniform("dst.count - 1"))
    local pointer = memory.pointer(self, ("%s(KILN_ARGS, %s)"):format(at, place))
    each[lane + 1] = memory.load(self, pointer, T, 1)
  end
  local first = memory.pointer(self, at .. "(KILN_ARGS, i)")
  return code.lines(
    ("if (%s) return %s;"):format(in_step, memory.load(self, first, T, lanes, true)),
    ("if (%s) return (%s)(%s);"):format(alike, vector, memory.load(self, first, T, 1)),
    ("return (%s)(%s);"):format(vector, table.concat(each, ", "))
  )
end

return M
