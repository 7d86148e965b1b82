-- Images of four-channel pixels, addressed as they are.

local common = require("objects.common")
local images = require("lang.images")
local objects = require("objects")

---@param name string
---@param storage string
---@param dimensions integer
local function define(name, storage, dimensions)
  local coordinates = { table.unpack({ "int x", "int y", "int z" }, 1, dimensions) }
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
