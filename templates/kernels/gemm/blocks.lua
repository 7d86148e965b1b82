-- When a convolution takes each block of x by y by slices: conditions on `load`, which is slices of
-- output for each compute unit. Variants are listed from the largest block down.
local M = {}

local ADRENO_WAVES = { ["2x1x1"] = 6, ["2x1x2"] = 12, ["2x2x2"] = 24 }
local ADRENO_3XX = { f16 = "2x2x2", mixed = "2x1x2", f32 = "2x2x1" }

---@param precision string
---@param block string
---@return string condition
function M.adreno(precision, block)
  if block == "1x1x1" then return "1" end
  local wave = precision == "f16" and "wave" or "wave / 2"
  local waves = ADRENO_WAVES[block]
  return ("generation == 3 ? %d : %s"):format(
    ADRENO_3XX[precision] == block and 1 or 0,
    waves and ("load > %d * %s"):format(waves, wave) or "0")
end

-- The loads past which Mali takes blocks of 2 and 4, by the last generation that they hold for.
-- Generations are 1x for Midgard, 2x for Bifrost and 3x for Valhall. The float sums of a block of
-- 8 would spill from its 64 registers.
local MALI_BOUNDS = {
  { last = 19, f16 = { 1024, 4096 }, mixed = { 1024 }, f32 = { 4096 } },
  { last = 21, f16 = { 256, 1024 }, mixed = { 256, 768 }, f32 = { 256, 1024 } },
  { last = 22, f16 = { 512, 2048 }, mixed = { 512, 2048 }, f32 = { 128, 1024 } },
  { f16 = { 256, 1536 }, mixed = { 256, 2048 }, f32 = { 256, 3072 } },
}
local FIRST_VALHALL = 31
local MALI_LEVELS = { ["2x1x1"] = 1, ["2x1x2"] = 2, ["2x2x1"] = 2 }

---@param precision string
---@param block string
---@return string condition
local function mali(precision, block)
  local level = MALI_LEVELS[block]
  if not level then return block == "1x1x1" and "1" or "0" end
  local choices = {}
  for i, row in ipairs(MALI_BOUNDS) do
    local bound = row[precision][level]
    local test = bound and ("load > %d"):format(bound) or "0"
    choices[i] = row.last and ("generation <= %d ? %s"):format(row.last, test) or test
  end
  local loaded = ("(%s)"):format(table.concat(choices, " : "))
  if block == "2x2x1" then return ("%s && generation >= %d"):format(loaded, FIRST_VALHALL) end
  return loaded
end

---For weights in a global buffer.
---@param class string
---@param precision string
---@param block string
---@return string condition
function M.buffer(class, precision, block)
  if class == "mali" then return mali(precision, block) end
  if class ~= "amd" then return "1" end
  return "load >= 4 * 64 * 8" -- Four waves of 64 for each compute unit, in blocks of 8.
end

return M
