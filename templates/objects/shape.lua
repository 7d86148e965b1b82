-- Code for a tensor's sizes and positions, whatever its storage. Axes have the names of `bdhwc`.

local code = require("lang.code")
local native = require("native")

local M = {}

local sum, times = code.sum, code.times

local sizes = {
  x = { "shape[-2]", "width" },
  y = { "shape[-3]", "height" },
  z = { "shape[-4]", "depth" },
  b = { "shape[-5]", "batch" },
  c = { "shape[-1]", "channels" },
  s = { "slices", "slices" },
}

---@class kiln.Axes
---@field names string[] The coordinates that a selector takes.
---@field at kiln.Position

---@type table<string, kiln.Axes>
M.forms = {
  hwc = { names = { "x", "y", "s" }, at = { x = "x", y = "y", z = "0", s = "s", b = "0" } },
  bhwc = { names = { "x", "y", "s", "b" }, at = { x = "x", y = "y", z = "b", s = "s", b = "0" } },
  bdhwc = {
    names = { "x", "y", "z", "s", "b" },
    at = { x = "x", y = "y", z = "z", s = "s", b = "b" },
  },
}

---@param self kiln.Object
---@param axis string
---@return string
function M.size(self, axis)
  return code.property(
    self,
    sizes[axis][1],
    axis == "z" and self.axes == "bhwc" and "batch" or sizes[axis][2]
  )
end

---@param self kiln.Object
---@return string
function M.planes(self)
  return code.uniform(
    ("%s.shape[-5] * %s.shape[-4]"):format(self.name, self.name),
    self.name .. "_planes"
  )
end

---@param self kiln.Object
---@param at kiln.Position
---@return string
function M.plane(self, at) return sum(times(at.b, M.size(self, "z")), at.z) end

---The number of the slice, with x fastest, then y, then s.
---@param self kiln.Object
---@param at kiln.Position
---@return string
function M.address(self, at)
  local slice = sum(times(M.plane(self, at), M.size(self, "s")), at.s)
  return sum(times(sum(times(slice, M.size(self, "y")), at.y), M.size(self, "x")), at.x)
end

---Declares x, y, z, s and b from `address`.
---@param self kiln.Object
---@return string
function M.from_address(self)
  local lines = {}
  for axis in ("xysz"):gmatch(".") do
    local extent = M.size(self, axis):gsub("^0$", "1")
    lines[#lines + 1] = ("const int %s = %s;\naddress /= %s;"):format(
      axis,
      code.remainder("address", extent),
      extent
    )
  end
  return table.concat(lines, "\n") .. "\nconst int b = address;"
end

---A condition: the position is out of range on one of these axes.
---@param self kiln.Object
---@param at kiln.Position
---@param axes string
---@return string
function M.outside(self, at, axes)
  local tests = {}
  for axis in axes:gmatch(".") do
    if at[axis] ~= "0" then
      tests[#tests + 1] = ("(uint)%s >= (uint)%s"):format(at[axis], M.size(self, axis))
    end
  end
  return table.concat(tests, " || ")
end

---Clears the lanes of `value` that are past the last channel.
---@param self kiln.Object
---@param slice string
---@return string
function M.zero_padding(self, slice)
  if native.known(0, self.name .. ".shape[-1] % 4 == 0") == 1 then return "" end
  return ("const int left = %s - 4 * %s;\n"):format(M.size(self, "c"), slice)
    .. "if (left < 4) value.w = 0;\nif (left < 3) value.z = 0;\nif (left < 2) value.y = 0;"
end

---One lane of a vector, chosen at run time.
---@param vector string
---@param lane string
---@return string
function M.pick(vector, lane)
  return (
    ("L & 2 ? (L & 1 ? V.w : V.z) : (L & 1 ? V.y : V.x)"):gsub("[LV]", { L = lane, V = vector })
  )
end

return M
