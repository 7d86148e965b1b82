-- Tells elementwise code that treats each lane alone from code that may mix a slice's channels.
-- The first can run flat, or on single elements. Whatever is in doubt counts as the second.

local M = {}

local across = {}
for name in ("all any cross distance dot length normalize shuffle vec_step sizeof"):gmatch("%S+") do
  across[#across + 1] = "%f[%w]" .. name
end
-- Lua, macros, addresses, subscripts, initializers, reinterpretation, and vectors from memory.
for pattern in ([[^%s*%% \n%s*%% %${ # [=(,]%s*& %[ =%s*{ %f[%w]as_ vload]]):gmatch("%S+") do
  across[#across + 1] = pattern:gsub("\\n", "\n")
end

---@param code string
---@return boolean
local function mixes(code)
  for _, pattern in ipairs(across) do
    if code:find(pattern) then return true end
  end
  -- A vector made of several values, or a part taken from one.
  for at in code:gmatch("%d%s*%)%s*()%(") do
    local items = code:sub(tonumber(at) or 1):match("^%b()") or ""
    if items:sub(2, -2):gsub("%b()", ""):find(",") then return true end
  end
  local plain = code:gsub("args%.[%w_]+%.%u", ""):gsub("args%.", ""):gsub("%f[%w_]%d+%.", "")
  return plain:find("%.%s*%a") ~= nil
end

local known = {} ---@type table<string, boolean>

---@param link {any_width: boolean, has_prelude: boolean, code: string}
---@return boolean
function M.are_independent(link)
  if link.any_width then return true end
  if known[link.code] == nil then known[link.code] = not mixes(link.code) end
  return known[link.code] and not link.has_prelude
end

return M
