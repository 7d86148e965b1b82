-- Reads at positions that are floats, with element `i` at `i`. It filters in code, since a
-- sampler's weights may have only 8 bits.

local types = require("lang.types")

local M = {}

---@param index string A float with no fraction.
---@param size string
---@return string
function M.clamped(index, size)
  return ("clamp(convert_int_sat(%s), 0, %s - 1)"):format(index, size)
end

---The body of a function whose parameters are named as the axes.
---@param axes string[]
---@param size fun(axis: string): string
---@param read fun(corner: table<string, string>): string Gives a float4.
---@param T kiln.Type
---@return string
function M.bilinear(axes, size, read, T)
  local lines = {}
  for i, a in ipairs(axes) do
    local low, high =
      M.clamped("floor(" .. a .. ")", size(a)), M.clamped("floor(" .. a .. ") + 1", size(a))
    lines[i] = ("const int %s0 = %s, %s1 = %s;"):format(a, low, a, high)
  end
  ---@param depth integer
  ---@param corner table<string, string>
  ---@return string
  local function blend(depth, corner)
    local a = axes[depth]
    if not a then return read(corner) end
    corner[a] = a .. "0"
    local low = blend(depth - 1, corner)
    corner[a] = a .. "1"
    return ("mix(%s, %s, %s - floor(%s))"):format(low, blend(depth - 1, corner), a, a)
  end
  local result = types.convert(blend(#axes, {}), types.all.float, T, 4)
  return ("%s\nreturn %s;"):format(table.concat(lines, "\n"), result)
end

return M
