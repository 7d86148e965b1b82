-- YAML's spelling of the values in a pipeline.
local M = {}

-- output.c knows an imported spec by the first sentence.
M.banner = "# Written by `kiln import`. It replaces this file only while this line is here."

local RESERVED = " true false null yes no on off inf infinity nan "

-- YAML takes these for line ends, or does not allow them in a file.
local function needs_escape(code)
  return code < 0x20
    or (code >= 0x7f and code < 0xa0)
    or (code >= 0x2028 and code <= 0x2029)
    or code == 0xfeff
    or (code >= 0xfffe and code <= 0xffff)
end

local function text(value)
  local plain = value:match("^[%a_/][%w_./]*$")
  if plain and not RESERVED:find(" " .. value:lower() .. " ", 1, true) then return value end
  local escaped = value:gsub('["\\]', "\\%0"):gsub(utf8.charpattern, function(character)
    local code = utf8.codepoint(character)
    return needs_escape(code) and ("\\u%04x"):format(code) or character
  end)
  return '"' .. escaped .. '"'
end

---@return string # As few digits as give the same float.
local function real(value)
  if value ~= value then return ".nan" end
  if math.abs(value) == math.huge then return value > 0 and ".inf" or "-.inf" end
  local digits = ("%.7g"):format(value)
  if ("f"):pack(digits) ~= ("f"):pack(value) then digits = ("%.9g"):format(value) end
  return digits:find(".", 1, true) and digits or (digits:gsub("^%-?%d+", "%0.0"))
end

---@param value string|number|boolean|table A list, or what has a metatable to spell it.
---@return string
function M.value(value)
  if type(value) == "string" then return text(value) end
  if math.type(value) == "float" then return real(value) end
  if type(value) ~= "table" then return tostring(value) end
  if getmetatable(value) then return text(tostring(value)) end
  local items = {}
  for i, item in ipairs(value) do
    items[i] = M.value(item)
  end
  return "[" .. table.concat(items, ", ") .. "]"
end

return M
