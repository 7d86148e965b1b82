-- Reads and writes a run of pixels of one row, as a vector for each channel. So one piece of code
-- serves long runs of packed pixels, and a pixel or two of a picture in any storage.

local code = require("lang.code")
local link = require("objects.tensor.link")
local native = require("native")
local objects = require("objects")
local packed = require("kernels.picture.packed")
local types = require("lang.types")
local values = require("kernels.picture.values")

local M = {}

---@param x string
---@param y string
---@param pixel? integer
---@return kiln.Position
local function position(x, y, pixel)
  return { x = code.sum(x, tostring(pixel or 0)), y = y, z = "b", s = "0", b = "0" }
end

---@param picture kiln.Object
---@return integer
local function channels_of(picture)
  return math.tointeger(native.known(0, picture.name .. ".channels"))
    or error(("the channels of %s must be known"):format(picture.name))
end

---@alias kiln.Planes table<string, integer|"either"> Each picture's channels; "either" is 3 or 4.

---@param planes kiln.Planes
---@param either integer
---@return table<string, integer>, boolean varies
local function settled(planes, either)
  local fixed, varies = {}, false
  for name, channels in pairs(planes) do
    fixed[name], varies = tonumber(channels) or either, varies or channels == "either"
  end
  return fixed, varies
end

---The condition of a variant for packed pixels.
---@param planes kiln.Planes
---@param either integer Which the variant is for. With no such picture, only 3 exists.
---@return string expression
function M.condition(planes, either)
  local fixed, varies = settled(planes, either)
  return (varies or either == 3) and packed.condition(fixed) or "false"
end

---The pixels in a run of that variant.
---@param planes kiln.Planes
---@param either integer
---@return integer
function M.length(planes, either) return packed.length((settled(planes, either))) end

---Stores packed pixels.
---@param picture kiln.Object
---@param pixels string[] Four lanes of the type `picture.final` each, past any linked code.
---@param at kiln.Position
---@return string
function M.store_pixels(picture, pixels, at)
  local held, lines, elements = packed.held(picture), {}, {}
  for i, pixel in ipairs(pixels) do
    local converted = types.convert(pixel, picture.final, held, 4)
    lines[i] = ("const %s pixel%d = %s;\n"):format(held:vector(4), i, converted)
    for channel = 0, channels_of(picture) - 1 do
      elements[#elements + 1] = types.lane("pixel" .. i, channel)
    end
  end
  return table.concat(lines) .. packed.store(picture, elements, at)
end

---@class kiln.Run
---@field picture kiln.Object
---@field length integer
---@field whole boolean Its pixels are packed, and all in the picture.
---@field white integer
---@field F string A float for each pixel.
---@field EXACT string The same in a type that holds each value as it is.
local Run = {}
Run.__index = Run

---@param name string
---@param length integer
---@param whole boolean
---@return kiln.Run
function M.new(name, length, whole)
  local picture = objects.get(name)
  return setmetatable({
    picture = picture,
    length = length,
    whole = whole,
    white = values.white(picture.element),
    F = types.all.float:vector(length),
    EXACT = values.exact(picture.element):vector(length),
  }, Run)
end

---@return boolean
function Run:is_wide()
  return self.whole and packed.can_move(self.picture, self.length * channels_of(self.picture))
end

---@param selector string
---@param x string
---@param y string
---@param value? string
---@return string
function Run:select(selector, x, y, value)
  local arguments = { x, y, "0", "b" }
  if value then table.insert(arguments, 1, value) end
  local T = self.picture.element.float and "float" or nil
  return objects.select(self.picture.name, selector, T, arguments)
end

---As `packed.load`, with four elements for each pixel. Those past the edge repeat the last.
---@param name string
---@param x string
---@param y string
---@return string, string[], kiln.Type
function Run:load_pixels(name, x, y)
  local lines, elements, picture = {}, {}, self.picture
  local held = picture.element.float and types.all.float or picture.element
  for i = 0, self.length - 1 do
    local column = i == 0 and x or ("min(%s + %d, args.%s.Width() - 1)"):format(x, i, picture.name)
    local read = self:select("Read", column, y)
    lines[i + 1] = ("const %s %s%d = %s;"):format(held:vector(4), name, i, read)
    for channel = 0, 3 do
      elements[#elements + 1] = types.lane(name .. i, channel)
    end
  end
  return table.concat(lines, "\n"), elements, held
end

---Declares a variable for each of the first channels.
---@param names string[]
---@param x string
---@param y string
---@param exact? boolean They are of the type `EXACT`, and not `F`.
---@return string
function Run:read(names, x, y, exact)
  local step, loaded = 4, names[1] .. "_loaded"
  local loads, elements, held
  if self:is_wide() then
    step = channels_of(self.picture)
    loads, elements, held = packed.load(self.picture, loaded, position(x, y), self.length * step)
  else
    loads, elements, held = self:load_pixels(loaded, x, y)
  end
  local T, lines = exact and values.exact(self.picture.element) or types.all.float, { loads }
  for channel, name in ipairs(names) do
    local lanes = {}
    for i = 1, self.length do
      lanes[i] = elements[(i - 1) * step + channel]
    end
    local value = types.convert(packed.vector(held, lanes), held, T, self.length)
    lines[channel + 1] = ("const %s %s = %s;"):format(T:vector(self.length), name, value)
  end
  return table.concat(lines, "\n")
end

---From `F` to `EXACT`, rounding and saturating.
---@param value string
---@return string
function Run:rounded(value) return values.bits(value, self.picture.element, self.length) end

---Runs linked code, and stores the channels that the picture has.
---@param channels string[] Of the type `EXACT`.
---@param x string
---@param y string
---@return string
function Run:write(channels, x, y)
  local picture, wide, lines = self.picture, self:is_wide(), {}
  local exact = values.exact(picture.element)
  local T = picture.element.float and exact or picture.element
  if wide and not picture.linked then T = packed.held(picture) end
  local count = self.whole and channels_of(picture) or #channels
  for c = 1, count do
    local value = types.convert(channels[c], exact, T, self.length)
    lines[c] = ("const %s channel%d = %s;"):format(T:vector(self.length), c, value)
  end
  local elements, pixels = {}, {}
  for i = 0, self.length - 1 do
    local lanes = { "0", "0", "0", "0" }
    for c = 1, count do
      lanes[c] = self.length > 1 and types.lane("channel" .. c, i) or "channel" .. c
      elements[#elements + 1] = lanes[c]
    end
    local at, pixel = position(x, y, i), packed.vector(T, lanes)
    if not wide then
      local guard = i > 0 and ("if (%s < args.%s.Width()) "):format(at.x, picture.name) or ""
      lines[#lines + 1] = guard .. self:select("Write", at.x, y, pixel) .. ";"
    elseif picture.linked then
      pixels[i + 1] = link.apply(picture, pixel, T, at)
    end
  end
  if wide then
    local at = position(x, y)
    lines[#lines + 1] = picture.linked and M.store_pixels(picture, pixels, at)
      or packed.store(picture, elements, at)
  end
  return ("{\n%s\n}"):format(table.concat(lines, "\n"))
end

return M
