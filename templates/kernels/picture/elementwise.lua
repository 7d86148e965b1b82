-- Runs elementwise code alone on runs of packed pixels, if one of its ops has the param `pictures`.

local code = require("lang.code")
local link = require("objects.tensor.link")
local objects = require("objects")
local packed = require("kernels.picture.packed")
local runs = require("kernels.picture.runs")
local shape = require("objects.shape")
local types = require("lang.types")

local M = {}

---@return kiln.Object # The first op's first input. Other operands are read by position.
local function source() return objects.get(objects.links()[1][1].value) end

---@param channels integer
---@return table<string, integer>
local function planes(channels) return { [source().name] = channels, dst = channels } end

---@param channels integer
---@return string expression
function M.condition(channels)
  local wanted = false
  for _, linked in ipairs(objects.links()) do
    wanted = wanted or linked.params and linked.params.pictures
  end
  if not wanted then return "false" end
  for _, picture in ipairs({ source(), objects.get("dst") }) do
    local dense = picture.kind == "tensor" and picture.storage == "dense"
    if not (dense and packed.can_move(picture, 4)) then return "false" end
  end
  local form = "%s && dst.rank <= 4 && %s.shape == dst.shape"
  return form:format(packed.condition(planes(channels)), source().name)
end

---@param channels integer
---@return integer
function M.length(channels) return packed.length(planes(channels)) end

---Statements for the whole run at x, y, z.
---@param channels integer
---@return string
function M.run(channels)
  local src, dst, first = source(), objects.get("dst"), shape.forms.bdhwc.at
  local loads, elements, held = packed.load(src, "loaded", first, M.length(channels) * channels)
  local access = setmetatable({
    read = function(self, T)
      return self == src and types.convert("kiln_pixel", held, T, 4)
        or link.by_position.read(self, T)
    end,
  }, { __index = link.by_position })
  local chain = code.helper(
    "kiln_link_pixel",
    dst.final:vector(4),
    ("KILN_PARAMS, %s kiln_pixel, int x, int y, int z, int s, int b"):format(held:vector(4)),
    function() return link.chain(access) end
  )
  local pixels = {}
  for i = 0, M.length(channels) - 1 do
    local lanes = table.move(elements, i * channels + 1, (i + 1) * channels, 1, { 0, 0, 0, 0 })
    local form = "%s(KILN_ARGS, %s, x + %d, y, z, s, b)"
    pixels[i + 1] = form:format(chain, packed.vector(held, lanes), i)
  end
  return loads .. "\n" .. runs.store_pixels(dst, pixels, first)
end

return M
