-- OpenCL C's element types, and how to spell their values and conversions.

local M = {}

---@class kiln.Type
---@field name string As specs spell it.
---@field spelling string In OpenCL C, where a bool is stored and computed as a uchar.
---@field bits integer
---@field float boolean
---@field signed boolean
---@field boolean boolean
---@field min string The least value, as code. Minus infinity for floats.
---@field max string
---@field promoted? kiln.Type Twice as wide.
---@field unsigned kiln.Type Of the same size.
---@field select kiln.Type Of a mask for `select`.
---@field dot8? kiln.Type What sums of 8-bit products accumulate in.
local Type = {}
Type.__index = Type

---@param lanes integer
---@return string
function Type:vector(lanes) return lanes == 1 and self.spelling or self.spelling .. lanes end

---@return string
function Type:__tostring() return self.spelling end

---@param a any
---@param b any
---@return string
function Type.__concat(a, b) return tostring(a) .. tostring(b) end

local columns = { "promoted", "unsigned", "select", "dot8" }
local rows = {
  uchar = { 8, "0", "UCHAR_MAX", "ushort", "uchar", "char", "uint" },
  char = { 8, "CHAR_MIN", "CHAR_MAX", "short", "uchar", "char", "int" },
  ushort = { 16, "0", "USHRT_MAX", "uint", "ushort", "ushort" },
  short = { 16, "SHRT_MIN", "SHRT_MAX", "int", "ushort", "short" },
  uint = { 32, "0", "UINT_MAX", "ulong", "uint", "uint" },
  int = { 32, "INT_MIN", "INT_MAX", "long", "uint", "int" },
  ulong = { 64, "0", "ULONG_MAX", false, "ulong", "ulong" },
  long = { 64, "LONG_MIN", "LONG_MAX", false, "ulong", "long" },
  half = { 16, "(-INFINITY)", "INFINITY", "float", "ushort", "short" },
  float = { 32, "(-INFINITY)", "INFINITY", false, "uint", "int" },
  bool = { 8, "0", "1", "ushort", "uchar", "char" },
}

---@type table<string, kiln.Type>
M.all = {}
for name, row in pairs(rows) do
  M.all[name] = setmetatable({
    name = name,
    spelling = name == "bool" and "uchar" or name,
    bits = row[1],
    float = name == "half" or name == "float",
    signed = row[2] ~= "0",
    boolean = name == "bool",
    min = row[2],
    max = row[3],
  }, Type)
end
for name, row in pairs(rows) do
  for i, column in ipairs(columns) do
    M.all[name][column] = M.all[row[3 + i] or false]
  end
end

---@type table<string, {type: string, zero_point: boolean?, per_channel: boolean?}>
M.quantised = {
  qasymm8 = { type = "uchar", zero_point = true },
  qasymm8_signed = { type = "char", zero_point = true },
  qsymm8 = { type = "char" },
  qsymm8_per_channel = { type = "char", per_channel = true },
  qasymm16 = { type = "ushort", zero_point = true },
  qsymm16 = { type = "short" },
}
for name, quantised in pairs(M.quantised) do
  M.all[name] = M.all[quantised.type]
end

---@param value number
---@return string
function M.float_literal(value)
  local single = string.unpack("f", string.pack("f", value))
  if single ~= single then return "NAN" end
  local size = math.abs(single)
  local digits = "INFINITY"
  if size ~= math.huge then
    digits = ("%.7g"):format(size)
    if string.unpack("f", string.pack("f", tonumber(digits) or 0)) ~= size then
      digits = ("%.9g"):format(size)
    end
    digits = digits .. (digits:find("[.e]") and "f" or ".0f")
  end
  return (single < 0 or 1 / single < 0) and "(-" .. digits .. ")" or digits
end

---@param value number|string A string is code already.
---@return string
function M.literal(value)
  if type(value) == "string" then return value end
  if math.type(value) == "float" then
    local literal = M.float_literal(value)
    if literal:find("INFINITY") and math.abs(value) ~= math.huge then
      error(("%g does not fit the type float"):format(value))
    end
    return literal
  end
  if value == math.mininteger then return "LONG_MIN" end
  if value == -0x80000000 then return "INT_MIN" end
  return (value < 0 and "(%d)" or "%d"):format(value)
end

---@param code string
---@param from kiln.Type
---@param to kiln.Type
---@param lanes integer
---@return string
function M.convert(code, from, to, lanes)
  if to.boolean and not from.boolean then
    -- A comparison of vectors gives -1 for true.
    code = (lanes > 1 and "-(%s != (%s)0)" or "(%s != (%s)0)"):format(code, from:vector(lanes))
  elseif from.spelling == to.spelling then
    return code
  end
  return ("convert_%s(%s)"):format(to:vector(lanes), code)
end

---@param code string A vector's name.
---@param index integer From 0.
---@return string
function M.lane(code, index) return ("%s.s%x"):format(code, index) end

return M
