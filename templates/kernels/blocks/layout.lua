-- How the products and the gather hold a matrix of blocks: the same bits, arranged for wide loads.
--
-- A tile is 16 rows, and a run is 8 neighbouring weights of a row. A tile has a plane for each kind
-- of field. A line of a plane holds one word, or one half, of each row, so a load serves several.

local formats = require("formats")

local M = {}

---@class kiln.Plane
---@field name "numbers"|"high"|"small"|"halves"
---@field span integer The weights of a row that share `count` lines.
---@field count integer
---@field line integer Words in a line.
---@field start string An expression: words from the start of the tile.
---@field stop string

---@class kiln.Matrix
---@field name string The argument.
---@field format kiln.Format
---@field planes kiln.Plane[]
---@field outputs string This and the rest are expressions, which may use the let `inputs`.
---@field tiles string
---@field tile_words string
---@field start string Words before it in the scratch.
---@field stop string
---@field first_output string

---@param format kiln.Format
---@return kiln.Plane[]
local function planes_of(format)
  local planes, bits, start = {}, format.bits, "0"
  ---@param name string
  ---@param span integer
  ---@param count integer
  ---@param line integer
  local function add(name, span, count, line)
    local stop = ("%s + inputs / %d * %d"):format(start, span, count * line)
    planes[#planes + 1] =
      { name = name, span = span, count = count, line = line, start = start, stop = stop }
    start = stop
  end
  -- Of n words, word j has the run's numbers j, j + n and so on: up to 6 bits, only the low four.
  if format.number then add("numbers", 8, bits // 4, 16) end
  -- Byte j has the rest of the numbers 2j and 2j + 1, of one run after another.
  if bits == 5 or bits == 6 then add("high", 32 // (bits - 4), 1, 16) end
  if format.small then add("small", format.small.every * 4 // #format.small, 1, 16) end
  if format.halves then
    local span = math.max(format.elements, 8)
    add("halves", span, #format.halves * span // format.elements, 8)
  end
  return planes
end

---@param name string
---@return kiln.Format
function M.format(name)
  if formats[name] then return formats[name] end
  local names = {}
  for known in pairs(formats) do
    names[#names + 1] = known
  end
  error(("there is no format '%s', only %s"):format(name, table.concat(names, ", ")))
end

---@param params table The op's.
---@return kiln.Matrix[] # Those that it has a format for, as they follow each other in its scratch.
function M.matrices(params)
  local list, start, first_output = {}, "0", "0"
  for _, suffix in ipairs({ "", "2", "3" }) do
    local named = params["format" .. suffix] or "none"
    if named == "same" then named = params.format end
    if named ~= "none" or suffix == "" then
      local name, format = "weights" .. suffix, M.format(named)
      local planes, outputs = planes_of(format), name .. ".shape[-2]"
      local tiles = ("ceil_div(%s, 16)"):format(outputs)
      local tile_words = ("round_up(%s, 16)"):format(planes[#planes].stop)
      local stop = ("%s + %s * %s"):format(start, tiles, tile_words)
      list[#list + 1] = {
        name = name,
        format = format,
        planes = planes,
        outputs = outputs,
        tiles = tiles,
        tile_words = tile_words,
        start = start,
        stop = stop,
        first_output = first_output,
      }
      start, first_output = stop, first_output .. " + " .. outputs
    end
  end
  return list
end

return M
