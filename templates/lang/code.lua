-- Small pieces for writing selectors: uniforms, sums, and helper functions that are defined once.

local native = require("native")
local types = require("lang.types")

local M = {}

local defined = {} ---@type table<string, boolean>
local uniforms = {} ---@type table<string, string>

function M.begin_kernel()
  defined, uniforms = {}, {}
end

---Code for a value that the host computes, or a literal if it is known.
---@param expression string
---@param name? string
---@return string
function M.uniform(expression, name)
  uniforms[expression] = uniforms[expression] or types.literal(native.uniform(0, expression, name))
  return uniforms[expression]
end

---The same for `self.property`.
---@param self kiln.Object
---@param property string
---@param name? string
---@return string
function M.property(self, property, name)
  return M.uniform(self.name .. "." .. property, name and self.name .. "_" .. name)
end

---@param a string A name, a literal or a sum.
---@param b string
---@return string
function M.times(a, b)
  if a == "0" or b == "0" then return "0" end
  if a == "1" or b == "1" then return a == "1" and b or a end
  return (a:find(" + ", 1, true) and "(%s) * %s" or "%s * %s"):format(a, b)
end

---@param ... string
---@return string
function M.sum(...)
  local terms = {}
  for _, term in ipairs({ ... }) do
    if term ~= "0" then terms[#terms + 1] = term end
  end
  return #terms > 0 and table.concat(terms, " + ") or "0"
end

---Calls `define` when a kernel first asks for the name, and puts its code before the kernel.
---@param name string
---@param define fun(): string
---@return string name
function M.once(name, define)
  if not defined[name] then
    defined[name] = true
    native.define(define())
  end
  return name
end

---Defines a function, unless the kernel has it already.
---@param name string
---@param returns string|kiln.Type
---@param params string
---@param body fun(): string Statements, one to a line.
---@return string name
function M.helper(name, returns, params, body)
  return M.once(name, function()
    local lines = body():gsub("\n", "\n  ")
    return ("KILN_INLINE %s %s(%s)\n{\n  %s\n}"):format(returns, name, params, lines)
  end)
end

---Statements that leave out the empty ones.
---@param ... string|false|nil
---@return string
function M.lines(...)
  local kept = {}
  for i = 1, select("#", ...) do
    local line = select(i, ...)
    if line and line ~= "" then kept[#kept + 1] = line end
  end
  return table.concat(kept, "\n")
end

---For a value that is also divided. With `%`, LLVM would pair the two through an instruction
---that stops Oclgrind's check for uninitialised values.
---@param value string A variable.
---@param divisor string|integer
---@return string
function M.remainder(value, divisor)
  return ("%s - %s / %s * %s"):format(value, value, divisor, divisor)
end

return M
