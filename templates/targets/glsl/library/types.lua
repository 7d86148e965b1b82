-- The integer types of OpenCL C, and how GLSL holds them.

---@class kiln.glsl.Integer
---@field name string
---@field bits integer
---@field signed boolean
---@field held string The type in GLSL.
---@field least string A literal of that type.
---@field most string
---@field wrap string Brings the result of 32-bit arithmetic, `%s`, into range.

---@type table<string, kiln.glsl.Integer>
local types = {}

for name, bits in pairs({ char = 8, short = 16, int = 32 }) do
  local most = (1 << bits) - 1
  types[name] = {
    name = name,
    bits = bits,
    signed = true,
    held = "int",
    least = ("(-%d - 1)"):format(most >> 1),
    most = tostring(most >> 1),
    wrap = bits == 32 and "int(%s)" or ("bitfieldExtract(int(%%s), 0, %d)"):format(bits),
  }
  types["u" .. name] = {
    name = "u" .. name,
    bits = bits,
    signed = false,
    held = "uint",
    least = "0u",
    most = most .. "u",
    wrap = bits == 32 and "uint(%s)" or ("(uint(%%s) & %du)"):format(most),
  }
end

for name, signed in pairs({ long = true, ulong = false }) do
  types[name] = {
    name = name,
    bits = 64,
    signed = signed,
    held = "uvec2",
    least = signed and "uvec2(0u, 0x80000000u)" or "uvec2(0u)",
    most = signed and "uvec2(~0u, 0x7fffffffu)" or "uvec2(~0u)",
    wrap = "%s",
  }
end

return types
