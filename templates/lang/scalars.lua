-- Scalar arguments. Each travels in 32-bit lanes, or in a 16-bit one where halves can be passed.

local native = require("native")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

---@param self kiln.Object
---@return string
function M.value(self)
  local name, T = self.name, self.compute
  local is_half = T == types.all.half
  local lane = is_half and target.class.half_scalars and native.backend() == "opencl" and "half"
    or T.float and "float"
    or (T.bits == 64 or T == types.all.uint) and "low"
    or "int"
  local value = native.uniform(0, name, nil, lane)
  local code = types.literal(value)
  if T.bits == 64 and type(value) == "string" then
    local high = native.uniform(0, name, name .. "_high", "high")
    return ("upsample((%s)%s, (uint)%s)"):format(T.signed and "int" or "uint", high, code)
  end
  if T == types.all.int or T == types.all.float or T.boolean then return code end
  return ("((%s)%s)"):format(T, code)
end

return M
