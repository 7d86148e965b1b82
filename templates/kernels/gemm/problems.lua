-- The constants that tell the shared cores which op they serve. The code is in pixels/.
local M = {}

---@class kiln.Problem
---@field source string The tensor that holds the rows.
---@field target string The tensor that receives the product.
---@field spatial string[] The axes that a kernel slides along.
---@field taps table<string, string|integer> The kernel's size along x, y and z, as code.
---@field transposed boolean
---@field grouped boolean A set is a group of channels. Otherwise it lies along the outer axes.
---@field group string|integer Code for the group of the product `set`.
---@field at fun(pixel: string, s: string): string A pixel and a slice, as selectors take them.

---@param env table The template's `_ENV`.
---@return kiln.Problem
function M.new(env)
  local params = env.params
  local winograd, grouped = params.problem == "winograd", params.problem == "convolution"
  local target, axes = winograd and "tiles_out" or "dst", grouped and params.spatial_axes or 0
  local form = env.args[target].axes == "bdhwc" and "@.x, @.y, @.z, %s, @.b" or "@.x, @.y, %s, @.b"
  return {
    source = winograd and "tiles_in" or params.operand or params.source,
    target = target,
    spatial = table.move({ "x", "y", "z" }, 1, axes, 1, {}),
    taps = {
      x = axes > 0 and "args.kernel_w" or 1,
      y = axes > 1 and "args.kernel_h" or 1,
      z = axes > 2 and "args.kernel_d" or 1,
    },
    transposed = grouped and params.transposed == 1,
    grouped = grouped,
    group = grouped and env.known("batches == 1") ~= 1 and "set" or 0,
    at = function(pixel, s) return (form:gsub("@", pixel):format(s)) end,
  }
end

return M
