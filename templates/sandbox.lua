-- Runs first in every Lua state. Takes away what could reach outside it, catch a limit, or make two
-- runs differ.

local globals = _G ---@type table<string, any>
for name in ("collectgarbage dofile load loadfile print warn xpcall"):gmatch("%a+") do
  globals[name] = nil
end
globals.math.random, globals.math.randomseed, globals.string.dump = nil, nil, nil

---@param a any
---@param b any
---@return boolean
local function before(a, b)
  local left, right = type(a), type(b)
  if left ~= right then return left < right end
  if left == "boolean" then return b and not a end
  return a < b
end

local next = next

---As `pairs`, in the order of the keys, since Lua's own order changes between runs.
---@param t table
---@return fun(): any, any
function globals.pairs(t)
  local keys, i = {}, 0
  for key in next, t do
    keys[#keys + 1] = key
  end
  table.sort(keys, before)
  return function()
    i = i + 1
    if keys[i] ~= nil then return keys[i], t[keys[i]] end
  end
end
