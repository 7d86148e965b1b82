-- Index arithmetic that the tiled kernels share. Each function returns code.
local M = {}

---A GPU has no divider, so the host gives a multiplier and a shift in place of the divisor.
---@param env table The template's `_ENV`.
---@param value string Code for an int from 0 to below 2^30.
---@param divisor string An expression.
---@return string
function M.quotient(env, value, divisor)
  divisor = ("max(%s, 1)"):format(divisor)
  local literal = tonumber(env.uniform(divisor))
  if literal then return ("(int)((uint)(%s) / %d)"):format(value, literal) end
  local bits = ("log2(next_pow2(%s))"):format(divisor)
  local multiplier = env.uniform(("ceil_div(1 << 30 + %s, %s)"):format(bits, divisor))
  local form = "(int)(mul_hi((uint)(%s) * 4, (uint)%s) >> %s)"
  return form:format(value, multiplier, env.uniform(bits))
end

---@param tensor kiln.Object
---@param pixel string An int4 of x, y, z and b.
---@param slice string
---@return string # As the tensor's selectors take them.
function M.coordinates(tensor, pixel, slice)
  local form = tensor.axes == "bdhwc" and "@.x, @.y, @.z, %s, @.w" or "@.x, @.y, %s, @.w"
  return (form:gsub("@", pixel):format(slice))
end

---@param env table The template's `_ENV`.
---@param name string A dense tensor's.
---@param pixel string An int4 of x, y, z and b.
---@return string # Where the pixel starts, in elements.
function M.offset(env, name, pixel)
  local lanes = env.args[name].axes == "bdhwc" and { "x", "y", "z", "w" } or { "x", "y", "w" }
  local terms = {}
  for i, lane in ipairs(lanes) do
    local stride = env.uniform(("%s.broadcast_strides[%d]"):format(name, -1 - i))
    terms[i] = ("%s.%s * %s"):format(pixel, lane, stride)
  end
  return table.concat(terms, " + ")
end

---@class kiln.SpatialAxis
---@field name string Its letter, in arguments' names and as a lane of a pixel.
---@field size string The tensors' property.
---@field kernel string The let that holds the kernel's size.
---@field pad string The argument that holds the padding before.

---@param count integer
---@return kiln.SpatialAxis[] # Those that a kernel slides along, fastest first.
function M.spatial(count)
  return table.move({
    { name = "x", size = "width", kernel = "kernel_w", pad = "pad_left" },
    { name = "y", size = "height", kernel = "kernel_h", pad = "pad_top" },
    { name = "z", size = "depth", kernel = "kernel_d", pad = "pad_front" },
  }, 1, count, 1, {})
end

---Transposes each 32 rows as 4 x 4 pairs, so that an item's sums from tensor cores are runs of 8.
---To do it twice undoes it.
---@param row string A variable.
---@return string
function M.interleaved(row) return (("(@ & ~30) | (@ & 6) << 2 | (@ & 24) >> 2"):gsub("@", row)) end

-- An expression: whether each 4 columns of dst can be stored as one aligned vector.
M.in_slices = "dst.strides[-1] == 1 && dst.aligned && columns % 4 == 0"

return M
