-- Images of four-channel pixels, addressed as they are.

local code = require("lang.code")
local common = require("objects.common")
local images = require("lang.images")
local objects = require("objects")
local sampling = require("objects.sampling")
local types = require("lang.types")

local sizes = { x = "width", y = "height", z = "depth" }

---The image may be larger than the view, so a sampler cannot tell what is outside.
---@param axes string[]
---@param params string[]
---@return kiln.Selector
local function read_or_zero(axes, params)
  return {
    params = params,
    reads = true,
    returns = common.vector4,
    body = function(self, T)
      local outside = {}
      for i, axis in ipairs(axes) do
        outside[i] = ("(uint)%s >= (uint)%s"):format(axis, code.property(self, sizes[axis]))
      end
      local form = "if (%s) return 0;\nreturn %s;"
      return form:format(table.concat(outside, " || "), images.read(self, axes, T))
    end,
  }
end

---@param axes string[]
---@param layered boolean The last axis counts layers, which are not blended.
---@return kiln.Selector
local function read_bilinear(axes, layered)
  local blended, params = { table.unpack(axes, 1, #axes - (layered and 1 or 0)) }, {}
  for i, axis in ipairs(axes) do
    params[i] = (blended[i] and "float " or "int ") .. axis
  end
  return {
    params = params,
    reads = true,
    returns = common.vector4,
    body = function(self, T)
      ---@param corner table<string, string>
      ---@return string
      local function read(corner)
        local pixel = {}
        for i, axis in ipairs(axes) do
          pixel[i] = corner[axis] or axis
        end
        return images.read(self, pixel, types.all.float)
      end
      return sampling.bilinear(
        blended,
        function(axis) return code.property(self, sizes[axis]) end,
        read,
        T
      )
    end,
  }
end

---@param name string
---@param storage string
---@param dimensions integer
local function define(name, storage, dimensions)
  local coordinates = { table.unpack({ "int x", "int y", "int z" }, 1, dimensions) }
  local axes = { table.unpack({ "x", "y", "z" }, 1, dimensions) }
  objects.define(name, {
    host = "texture",
    storage = storage,
    slot = images.slot,
    declare = images.declare,
    selectors = {
      Width = common.size("width"),
      Read = {
        params = coordinates,
        reads = true,
        inline = function(self, T, ...) return images.read(self, { ... }, T) end,
      },
      ReadOrZero = read_or_zero(axes, coordinates),
      ReadBilinear = read_bilinear(axes, storage == "image2d_array"),
      Write = {
        params = { "T value", table.unpack(coordinates) },
        writes = true,
        inline = function(self, T, value, ...)
          return images.write(self, ("(%s)%s"):format(T:vector(4), value), { ... }, T)
        end,
      },
    },
  })
  if dimensions > 1 then objects.selector(name, "Height", common.size("height")) end
  if dimensions > 2 then objects.selector(name, "Depth", common.size("depth")) end
  common.add_to(name)
end

define("image_buffer", "image_buffer", 1)
define("texture2d", "image2d", 2)
define("image2d_array", "image2d_array", 3)
define("image3d", "image3d", 3)
