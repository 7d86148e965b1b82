-- An object type for each of `formats`: a matrix of `uchar`, whose rows are blocks of weights.

local code = require("lang.code")
local formats = require("formats")
local objects = require("objects")
local types = require("lang.types")
require("objects.tensor")

local M = {}

---Declares `b` and `i`, as a format's code wants them, for weight `column` of `row`.
---@param name string A tensor's.
---@param format kiln.Format
---@return string
function M.locate(name, format)
  local form = "const __global uchar *b = args.%s.GetPtr() + (row * %s + column / %d * %d);\n"
  return form:format(name, code.uniform(name .. ".strides[-2]"), format.elements, format.bytes)
    .. ("const int i = column & %d;"):format(format.elements - 1)
end

---@param format kiln.Format
---@return string # Statements that return the weight at `b` and `i`.
local function dequantise(format)
  local lines = {}
  for n, at in ipairs(format.halves or {}) do
    local form = "const float h%d = vload_half(0, (const __global half *)(b + %d));"
    lines[#lines + 1] = form:format(n, at)
  end
  for n, small in ipairs(format.small or {}) do
    lines[#lines + 1] = ("const float s%d = (%s);"):format(n, small)
  end
  local value = "h1"
  if format.scale then
    value = ("(float)((%s) - %d) * (%s)"):format(format.number, format.zero or 0, format.scale)
    value = code.sum(value, format.offset)
  elseif format.number then
    value = ("as_float((uint)(%s) << %d)"):format(format.number, 32 - format.bits)
  end
  return code.lines(table.concat(lines, "\n"), ("return %s;"):format(value))
end

for name, format in pairs(formats) do
  objects.define(name, {
    extends = "tensor",
    storage = "dense",
    encoding = name,
    channel_multiple = format.bytes,
    selectors = {
      Columns = {
        inline = function(self)
          local columns = "%s.channels / %d * %d"
          return code.uniform(columns:format(self.name, format.bytes, format.elements))
        end,
      },
      Weight = {
        params = { "int row", "int column" },
        reads = true,
        returns = function() return types.all.float end,
        body = function(self)
          if self.stored ~= types.all.uchar then
            error(("a matrix in %s is bytes, so give '%s' 'of: uchar'"):format(name, self.name))
          end
          return code.lines(M.locate(self.name, format), dequantise(format))
        end,
      },
    },
  })
end

return M
