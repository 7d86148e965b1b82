-- Storages that keep each slice of four channels together, as a vector or a pixel.

local code = require("lang.code")
local images = require("lang.images")
local memory = require("lang.memory")
local shape = require("objects.shape")

local size, sum, times = shape.size, code.sum, code.times

---@param self kiln.Object
---@param at kiln.Position
---@return string
local function column(self, at)
  return sum(times(at.x, shape.planes(self)), shape.plane(self, at))
end

---@type table<string, fun(self: kiln.Object, at: kiln.Position): string[]>
local pixels = {
  image_buffer = function(self, at) return { shape.address(self, at) } end,
  image2d = function(self, at)
    return { column(self, at), sum(times(at.y, size(self, "s")), at.s) }
  end,
  image2d_array = function(self, at) return { column(self, at), at.y, at.s } end,
  image3d = function(self, at) return { column(self, at), at.y, at.s } end,
  single_image2d = function(self, at)
    return { column(self, at), sum(times(at.s, size(self, "y")), at.y) }
  end,
}

---@param fetch fun(self: kiln.Object, at: kiln.Position, T: kiln.Type): string An expression.
---@param store fun(self: kiln.Object, at: kiln.Position, T: kiln.Type): string
---@param masked? boolean Lanes past the last channel may hold anything.
---@return table
local function sliced(fetch, store, masked)
  ---@param self kiln.Object
  ---@param at kiln.Position
  ---@param T kiln.Type
  ---@param result string
  ---@return string
  local function read(self, at, T, result)
    if not masked and result == "value" then return "return " .. fetch(self, at, T) .. ";" end
    local declared = ("%s value = %s;"):format(T:vector(4), fetch(self, at, T))
    return code.lines(
      declared,
      masked and shape.zero_padding(self, at.s),
      "return " .. result .. ";"
    )
  end
  return {
    read = function(self, at, T) return read(self, at, T, "value") end,
    read_broadcast = function(self, at, T)
      local clamped = {}
      for name, position in pairs(at) do
        local extent = size(self, name)
        clamped[name] = extent == "1" and "0"
          or tonumber(extent) and position
          or ("min(%s, %s - 1)"):format(position, extent)
      end
      return read(self, clamped, T, size(self, "c") .. " == 1 ? value.xxxx : value")
    end,
    write = function(self, at, T)
      return code.lines(shape.zero_padding(self, at.s), store(self, at, T) .. ";")
    end,
  }
end

---@param self kiln.Object
---@param at kiln.Position
---@return string
local function pointer(self, at)
  return memory.pointer(self, times(shape.address(self, at), "4"))
end

local M = {}

M.buffer = sliced(
  function(self, at, T) return memory.load(self, pointer(self, at), T, 4, true) end,
  function(self, at, T) return memory.store(self, "value", pointer(self, at), T, 4, true) end
)
M.buffer.widest, M.buffer.declare = 64, memory.declare
M.buffer.slot = function() return "buffer" end

for name, pixel in pairs(pixels) do
  local storage = sliced(
    function(self, at, T) return images.read(self, pixel(self, at), T) end,
    function(self, at, T) return images.write(self, "value", pixel(self, at), T) end,
    name == "single_image2d"
  )
  storage.widest, storage.slot, storage.declare = 32, images.slot, images.declare
  -- Here an x or a y outside the tensor is outside the image too, where the sampler gives zero.
  storage.read_or_zero = function(self, at, T)
    if name == "single_image2d" or not images.takes_sampler(self) then return nil end
    local position = pixel(self, at)
    position[1] = ("%s ? -1 : %s"):format(shape.outside(self, at, "szb"), position[1])
    return "return " .. images.read(self, position, T, true) .. ";"
  end
  M[name] = storage
end

return M
