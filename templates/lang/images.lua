-- Reads and writes of images. A sampler is declared only where a kernel uses it.

local code = require("lang.code")
local native = require("native")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

---@class kiln.ImageKind
---@field declared string
---@field feature string
---@field position string The coordinates' form, from the pixel's x, y and z.

---@type table<string, kiln.ImageKind>
local kinds = {
  image_buffer = { declared = "image1d_buffer_t", feature = "image_buffers", position = "%s" },
  image2d = { declared = "image2d_t", feature = "images", position = "(int2)(%s, %s)" },
  image2d_array = {
    declared = "image2d_array_t",
    feature = "image_arrays",
    position = "(int4)(%s, %s, %s, 0)",
  },
  image3d = { declared = "image3d_t", feature = "images_3d", position = "(int4)(%s, %s, %s, 0)" },
}

---@param self kiln.Object
---@return string
function M.slot(self) return self.storage == "single_image2d" and "image2d" or self.storage end

---@param self kiln.Object
---@return kiln.Type texel, string suffix
local function texel(self)
  local all, stored = types.all, self.stored
  if stored == all.half and target.has_half() then return all.half, "h" end
  if stored.float then return all.float, "f" end
  if stored.signed then return all.int, "i" end
  return all.uint, "ui"
end

---An image that one kernel may both read and write takes no sampler, and nor does an image buffer.
---@param self kiln.Object
---@return boolean
function M.takes_sampler(self)
  return self.storage ~= "image_buffer" and not (self.readable and self.writable)
end

---@param zero_border? boolean
---@return string
local function sampler(zero_border)
  local name = zero_border and "kiln_zero_sampler" or "kiln_sampler"
  return code.once(name, function()
    -- Where clamping is slow, the hardware has been seen to give zeros without being asked.
    local address = zero_border and not native.quirk("slow_border_sampler") and "CLAMP" or "NONE"
    local flags = "CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST | CLK_ADDRESS_" .. address
    return ("__constant sampler_t %s = %s;"):format(name, flags)
  end)
end

---@param self kiln.Object
---@param pixel string[]
---@return string
local function position(self, pixel)
  return kinds[M.slot(self)].position:format(table.unpack(pixel))
end

---@param self kiln.Object
---@param pixel string[]
---@param T kiln.Type
---@param zero_border? boolean
---@return string
function M.read(self, pixel, T, zero_border)
  local held, suffix = texel(self)
  local sampled = M.takes_sampler(self) and sampler(zero_border) .. ", " or ""
  return types.convert(
    ("read_image%s(%s, %s%s)"):format(suffix, self.handle, sampled, position(self, pixel)),
    held,
    T,
    4
  )
end

---@param self kiln.Object
---@param value string
---@param pixel string[]
---@param T kiln.Type
---@return string
function M.write(self, value, pixel, T)
  local held, suffix = texel(self)
  -- An image saturates where a buffer would wrap, so narrow the value first.
  local narrow = held.float and held or self.stored
  value = types.convert(types.convert(value, T, narrow, 4), narrow, held, 4)
  return ("write_image%s(%s, %s, %s)"):format(suffix, self.handle, position(self, pixel), value)
end

---The kernel parameter.
---@param self kiln.Object
---@return string
function M.declare(self)
  local kind, access = kinds[M.slot(self)], self.written and "write_only" or "read_only"
  native.need(kind.feature)
  if self.read and self.written then
    if not self.readable then
      error(
        ("'%s' is read and written by one kernel, so it needs 'access: read_write'"):format(
          self.name
        )
      )
    end
    native.need("read_write_images")
    access = "read_write"
  end
  return ("__%s %s %s"):format(access, kind.declared, self.handle)
end

return M
