-- Calls to OpenCL C's built-in functions. Each file in builtins/ has one family.

local M = {}

---Gets the result's type and the arguments. Those of a pattern then get its captures.
---@alias kiln.glsl.Builtin
---| fun(T: kiln.glsl.Type, arguments: kiln.glsl.Value[], ...: string): kiln.glsl.Value

---@class kiln.glsl.Family
---@field named table<string, kiln.glsl.Builtin>
---@field patterns [string, kiln.glsl.Builtin][]

local numbers = require("targets.glsl.builtins.numbers")

---@type kiln.glsl.Family[]
local families = {
  require("targets.glsl.builtins.groups"),
  require("targets.glsl.builtins.images"),
  require("targets.glsl.builtins.matrices"),
  require("targets.glsl.builtins.transfers"),
  require("targets.glsl.builtins.vectors"),
  numbers,
}

---@param name string
---@return kiln.glsl.Builtin?, string[]? captures
local function find(name)
  for _, family in ipairs(families) do
    if family.named[name] then return family.named[name], { name } end
    for _, entry in ipairs(family.patterns) do
      local captures = { name:match(entry[1]) }
      if captures[1] then return entry[2], captures end
    end
  end
  if numbers.in_library(name) then return numbers.lanewise, { name } end
end

---@param name string
---@return boolean
function M.has(name) return find(name) ~= nil end

---@param name string
---@param T kiln.glsl.Type
---@param arguments kiln.glsl.Value[]
---@return kiln.glsl.Value
function M.call(name, T, arguments)
  local builtin, captures = find(name)
  return assert(builtin)(T, arguments, table.unpack(captures or {}))
end

return M
