-- YUV's levels in a type of picture, as expressions of the argument `full_range`. They are those of
-- 8 bits, shifted left in a `ushort` as P010 has them, and divided by 255 in a float.

local types = require("lang.types")
local values = require("kernels.picture.values")

---@class kiln.YuvLevels
---@field black string
---@field neutral string The chroma of gray, as a literal.
---@field luma string Its span, over that of RGB.
---@field chroma string The same.

---@param type kiln.Type
---@return kiln.YuvLevels
return function(type)
  local step, white = type.float and 1 / 255 or 1 << (type.bits - 8), values.white(type)
  ---@param full number
  ---@param limited number
  ---@return string
  local function by_range(full, limited)
    return ("(full_range ? %.1f : %.12f)"):format(full, limited)
  end
  return {
    black = by_range(0, 16 * step),
    neutral = types.float_literal(128 * step),
    luma = by_range(1, 219 * step / white),
    chroma = by_range(1, 224 * step / white),
  }
end
