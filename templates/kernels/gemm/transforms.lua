-- Winograd's transforms in one dimension, by the Toom-Cook construction.
-- For `tile` outputs of a kernel g over inputs d: outputs = AT * ((G * g) .* (BT * d)).
local rules = require("kernels.rules")

local M = {}

-- The last point of each transform is at infinity.
local POINTS = { 0, 1, -1, 2, -2, 0.5, -0.5 }
local LONGEST_TILE, LONGEST_KERNEL = 4, 7

---@class kiln.Transform
---@field tile integer
---@field kernel integer
---@field size integer Points: tile + kernel - 1.
---@field AT number[][]
---@field G number[][]
---@field BT number[][]

---@param count integer
---@param skip? integer
---@return number[] coefficients Lowest first, of the product of (x - point) over those points.
local function polynomial(count, skip)
  local result = { 1 }
  for i = 1, count do
    if i ~= skip then
      for power = #result + 1, 1, -1 do
        result[power] = (result[power - 1] or 0) - POINTS[i] * (result[power] or 0)
      end
    end
  end
  result[count + 1] = result[count + 1] or 0
  return result
end

---@param point integer
---@param size integer
---@param count integer
---@return number[] powers The first `count` of that point.
local function powers(point, size, count)
  local result = {}
  for i = 1, count do
    result[i] = point < size and POINTS[point] ^ (i - 1) or i == count and 1 or 0
  end
  return result
end

---@param tile integer
---@param kernel integer
---@return kiln.Transform
function M.build(tile, kernel)
  local size = tile + kernel - 1
  local AT, G, BT = {}, {}, {}
  for i = 1, tile do AT[i] = {} end
  for point = 1, size do
    local scale = 1
    for other = 1, size - 1 do
      if other ~= point and point < size then scale = scale * (POINTS[point] - POINTS[other]) end
    end
    BT[point] = polynomial(size - 1, point)
    G[point] = powers(point, size, kernel)
    for i = 1, kernel do G[point][i] = G[point][i] / scale end
    for i, power in ipairs(powers(point, size, tile)) do AT[i][point] = power end
  end
  return { tile = tile, kernel = kernel, size = size, AT = AT, G = G, BT = BT }
end

---Calls `visit(tile_w, tile_h, kernel_w, kernel_h)` for each supported size.
---@param visit function
local function each_size(visit)
  for kernel = 3, LONGEST_KERNEL do
    for tile = 2, LONGEST_TILE do
      local square = { tile, tile, kernel, kernel }
      for _, size in ipairs({ square, { tile, 1, kernel, 1 }, { 1, tile, 1, kernel } }) do
        local w, h, kw, kh = table.unpack(size)
        if rules.winograd(w, h, kw, kh, "nhwc") or rules.winograd(w, h, kw, kh, "nchw") then
          visit(w, h, kw, kh)
        end
      end
    end
  end
end

---@return string condition An expression that holds for the supported sizes.
function M.supported()
  local terms = {}
  each_size(function(w, h, kw, kh)
    if w >= h and kh == 1 then
      terms[#terms + 1] = ("(tile_length == %d && max(kernel_w, kernel_h) == %d)"):format(w, kw)
    end
  end)
  return ("(kernel_w == kernel_h || min(kernel_w, kernel_h) == 1) && (%s)"):format(
    table.concat(terms, " || "))
end

---@param known fun(expression: string): integer?
---@return kiln.Transform[] transforms Those that a kernel may meet along either axis.
function M.possible(known)
  local list, seen = {}, {}
  local function add(tile, kernel, side)
    local key = tile .. "/" .. kernel
    local fits = (known("tile_" .. side) or tile) == tile
      and (known("kernel_" .. side) or kernel) == kernel
    if fits and not seen[key] then
      seen[key] = true
      list[#list + 1] = M.build(tile, kernel)
    end
  end
  each_size(function(w, h, kw, kh)
    add(w, kw, "w")
    add(h, kh, "h")
  end)
  return list
end

---@param row number[]
---@param literal fun(x: number): string
---@return string sum Of the variables d0, d1, ... with those weights.
function M.combination(row, literal)
  local text = ""
  for i, weight in ipairs(row) do
    if weight ~= 0 then
      local factor = math.abs(weight) == 1 and "" or literal(math.abs(weight)) .. " * "
      text = ("%s %s %sd%d"):format(text, weight < 0 and "-" or "+", factor, i - 1)
    end
  end
  return (text:gsub("^ %+? ?", ""))
end

return M
