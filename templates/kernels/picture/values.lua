-- The values of pictures: bytes, 16-bit words, or floats from 0 to 1.

local code = require("lang.code")
local native = require("native")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

local float, uint = types.all.float, types.all.uint

---@return boolean # Whether the built-in functions that saturate are single instructions.
local function saturates() return target.class.gpu and native.backend() == "opencl" end

---@param type kiln.Type
---@return integer
function M.white(type) return type.float and 1 or (1 << type.bits) - 1 end

---What holds every value of the type, and is cheap to compute in.
---@param type kiln.Type
---@return kiln.Type
function M.exact(type) return type.float and float or uint end

---Floats from 0 to white. NaN gives 0.
---@param value string
---@param type kiln.Type
---@param lanes integer
---@return string
function M.clamp(value, type, lanes)
  local white, F = types.float_literal(M.white(type)), float:vector(lanes)
  if saturates() then return ("clamp(%s, 0.0f, %s)"):format(value, white) end
  -- On a CPU each of these is one instruction, and `clamp` is many.
  return code.helper(
    ("kiln_clamp_%d_%s"):format(M.white(type), F),
    F,
    F .. " v",
    function() return ("v = v > 0.0f ? v : 0.0f;\nreturn v < %s ? v : %s;"):format(white, white) end
  ) .. ("(%s)"):format(value)
end

---Floats that are in the type's range, rounded to even and held in `exact(type)`.
---@param value string
---@param type kiln.Type
---@param lanes integer
---@return string
function M.round(value, type, lanes)
  if type.float then return value end
  local U = uint:vector(lanes)
  if saturates() then
    return ("convert_%s(convert_%s_sat_rte(%s))"):format(U, type:vector(lanes), value)
  end
  if native.backend() ~= "opencl" then return ("convert_%s(rint(%s))"):format(U, value) end
  -- The sum leaves the integer in the low bits. A shader's compiler might add it to a term instead.
  return ("(as_%s((%s) + 0x1p23f) & %du)"):format(U, value, M.white(type))
end

---The same for any floats: an integer type saturates.
---@param value string
---@param type kiln.Type
---@param lanes integer
---@return string
function M.bits(value, type, lanes)
  if type.float or saturates() then return M.round(value, type, lanes) end
  return M.round(M.clamp(value, type, lanes), type, lanes)
end

---The same, held in the type itself.
---@param value string
---@param type kiln.Type
---@param lanes integer
---@return string
function M.narrow(value, type, lanes)
  return types.convert(M.bits(value, type, lanes), M.exact(type), type, lanes)
end

return M
