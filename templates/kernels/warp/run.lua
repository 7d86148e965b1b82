-- Stores a run of packed pixels of dst, which starts at x, y.

local code = require("lang.code")
local runs = require("kernels.picture.runs")

local M = {}

---A call that rounds the pixels, runs linked code and stores them.
---@param length integer
---@param channels integer
---@param plane string Code for the floats of a channel, with `#` for its number from 0.
---@return string
function M.write(length, channels, plane)
  local run, params, given, rounded = runs.new("dst", length, true), {}, {}, {}
  for c = 1, channels do
    params[c], given[c] = ("%s plane%d"):format(run.F, c), plane:gsub("#", c - 1)
    rounded[c] = run:rounded("plane" .. c)
  end
  local declared = "KILN_PARAMS, int x, int y, int b, " .. table.concat(params, ", ")
  local function body() return run:write(rounded, "x", "y") end
  local name = code.helper("kiln_write_run", "void", declared, body)
  return ("%s(KILN_ARGS, x, y, b, %s)"):format(name, table.concat(given, ", "))
end

return M
