-- GLSL functions that stand for the scalar built-ins of OpenCL C, and for operators on 64 bits.
--
-- A built-in is `kiln_NAME_TYPE`, by the type of its first parameter. Integers of up to 32 bits are
-- held in an int or a uint, extended by their sign; longer ones in a uvec2, low word first.
-- The results keep OpenCL's bounds and special values, but denormal floats may count as zero.
--
-- In GLSL ES, unpackHalf2x16, bitCount, findLSB and findMSB give less than highp, and so does all
-- that is computed from them and literals alone. Only the library calls them: what a function
-- returns is highp.
--
-- The files of library/ give GLSL in which an empty line parts the functions. It may use NAN, INF,
-- and POLYNOMIAL(x, c0, c1, ...), which is c0 + c1 x + ...

local conversions = require("targets.glsl.library.conversions")

local M = {}

local sources = {
  require("targets.glsl.library.floats"),
  require("targets.glsl.library.exponentials"),
  require("targets.glsl.library.trigonometry"),
  require("targets.glsl.library.special"),
  require("targets.glsl.library.integers"),
  require("targets.glsl.library.longs"),
  conversions.source,
}

local words = { NAN = "uintBitsToFloat(0x7fc00000u)", INF = "uintBitsToFloat(0x7f800000u)" }

---@param list string The variable and the coefficients, in parentheses.
---@return string
local function horner(list)
  local terms = {}
  for term in list:gmatch("[^%s,()]+") do
    terms[#terms + 1] = term
  end
  return table.concat(terms, (" + %s * ("):format(terms[1]), 2) .. (")"):rep(#terms - 2)
end

---@type table<string, string>
local functions = {}
for text in (table.concat(sources, "\n") .. "\n"):gsub(" *//[^\n]*\n", ""):gmatch("(%S.-\n)\n") do
  functions[text:match("kiln_[%w_]+")] = text
end

---@param name string
---@return string? text The one function. Each other `kiln_` word in it names one that it calls.
function M.find(name)
  local text = functions[name] or conversions.find(name)
  return text and (text:gsub("POLYNOMIAL(%b())", horner):gsub("%u+", words))
end

return M
