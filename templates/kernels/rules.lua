-- Rules of thumb that kernels share.
local M = {}

local WIDEST_VECTOR = 16

---@param class kiln.Class
---@param type { bits: integer }
---@return integer lanes Elements of that type in the class's vector, from 1 to 16.
function M.vector_width(class, type)
  return math.max(1, math.min(WIDEST_VECTOR, class.vector_bytes * 8 // type.bits))
end

---@param width integer Elements along the axis.
---@param lanes integer Elements that one work-item takes.
---@return integer size A work-group size for that axis, from 1 to 8.
function M.local_size_hint(width, lanes)
  local padded = (width + lanes - 1) // lanes * lanes
  return math.max(1, math.min(8, padded // 16))
end

local BOTH, NCHW, NHWC = { nchw = true, nhwc = true }, { nchw = true }, { nhwc = true }

-- Layouts by "output tile/kernel", each as width x height.
local WINOGRAD = {
  ["2x2/3x3"] = BOTH,
  ["4x4/3x3"] = BOTH,
  ["4x1/3x1"] = BOTH,
  ["1x4/1x3"] = BOTH,
  ["4x4/5x5"] = BOTH,
  ["4x1/5x1"] = BOTH,
  ["1x4/1x5"] = BOTH,
  ["2x1/3x1"] = NCHW,
  ["1x2/1x3"] = NCHW,
  ["2x2/7x7"] = NHWC,
  ["2x1/7x1"] = NHWC,
  ["1x2/1x7"] = NHWC,
}

---@param tile_w integer
---@param tile_h integer
---@param kernel_w integer
---@param kernel_h integer
---@param layout string "nhwc" or "nchw", in either case.
---@return boolean supported Whether a Winograd transform suits that output tile and kernel.
function M.winograd(tile_w, tile_h, kernel_w, kernel_h, layout)
  local key = layout:lower()
  if not BOTH[key] then error(("unknown layout '%s'; expected nhwc or nchw"):format(layout), 2) end
  local layouts = WINOGRAD[("%dx%d/%dx%d"):format(tile_w, tile_h, kernel_w, kernel_h)]
  return layouts ~= nil and layouts[key] == true
end

return M
