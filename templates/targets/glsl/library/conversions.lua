-- `kiln_convert_TO[_sat][_MODE]_FROM`, made from its name, and the bits of a half.

local types = require("targets.glsl.library.types")

local M = {}

M.source = [[
// `mode` is 0 for the nearest, 1 for away from zero, and -1 for toward it.
float kiln_round_ulong(uvec2 size, int mode) {
  int top = kiln_top_bit(size);
  uvec2 v = kiln_shl_long(size, uint(63 - top) & 63u);
  uint kept = v.y >> 8, lost = v.y & 0xffu | uint(v.x != 0u);
  bool up = mode == 0 ? lost + (kept & 1u) > 0x80u : mode > 0 && lost != 0u;
  return top < 0 ? 0.0 : uintBitsToFloat((uint(top + 126) << 23) + kept + uint(up));
}

// |x|, which is a whole number below 2 to the 64.
uvec2 kiln_whole_ulong(float x) {
  int e = kiln_exponent(x);
  return e < 0 ? uvec2(0u) : kiln_shr_ulong(uvec2(0u, kiln_significand(x) << 8), uint(63 - e));
}

// Rounding the bits of the fraction carries into the exponent, as it should.
uint kiln_half_bits(float x) {
  uint a = kiln_magnitude(x), normal = min((a - 0x37fff001u + (a >> 13 & 1u)) >> 13, 0x7c00u);
  uint bits = a < 0x38800000u ? uint(roundEven(abs(x) * 16777216.0)) : normal;
  return (a > 0x7f800000u ? 0x7e00u : bits) | floatBitsToUint(x) >> 16 & 0x8000u;
}

uint kiln_half_bits_rte(float x) { return kiln_half_bits(x); }

uint kiln_half_bits_directed(float x, bool away) {
  uint a = kiln_magnitude(x), bits = min((a - 0x38000000u) >> 13, 0x7bffu);
  if (a < 0x38800000u) bits = uint(abs(x) * 16777216.0);
  uint kept = bits < 0x400u ? floatBitsToUint(float(bits) * 5.9604644775390625e-8)
                            : (bits << 13) + 0x38000000u;
  if (away && kept != a) bits++;
  return kiln_isfinite_float(x) ? bits | floatBitsToUint(x) >> 16 & 0x8000u : kiln_half_bits(x);
}

uint kiln_half_bits_rtz(float x) { return kiln_half_bits_directed(x, false); }

uint kiln_half_bits_rtp(float x) { return kiln_half_bits_directed(x, !kiln_signbit_float(x)); }

uint kiln_half_bits_rtn(float x) { return kiln_half_bits_directed(x, kiln_signbit_float(x)); }
]]

-- By rounding mode: what makes a float whole, and the `mode` of a positive number's size.
local modes = {
  [""] = { whole = "trunc", size = 0 },
  _rte = { whole = "roundEven", size = 0 },
  _rtz = { whole = "trunc", size = -1 },
  _rtp = { whole = "ceil", size = 1, negative = -1 },
  _rtn = { whole = "floor", size = -1, negative = 1 },
}

---@param from kiln.glsl.Integer
---@return string x In 64 bits.
local function widened(from)
  return from.bits == 64 and "x" or from.signed and "uvec2(x, x >> 31)" or "uvec2(x, 0u)"
end

---@param t kiln.glsl.Integer
---@return integer
local function value_bits(t) return t.signed and t.bits - 1 or t.bits end

---@param t kiln.glsl.Integer
---@param which "min"|"max"
---@param limit integer
---@return string statement Keeps x, which has that type, to one side of the limit.
local function bounded(t, which, limit)
  local low, high = limit & 0xffffffff, limit >> 32
  if t.bits < 64 then return ("x = %s(x, %s(%du));"):format(which, t.held, low) end
  return ("x = kiln_%s_%s(x, uvec2(%du, %du));"):format(which, t.name, low, high)
end

---@param to kiln.glsl.Integer
---@param from kiln.glsl.Integer
---@param saturated boolean
---@return string[] statements
local function between_integers(to, from, saturated)
  local lines, size = {}, 1 << value_bits(to)
  if saturated and from.signed and (not to.signed or to.bits < from.bits) then
    lines[1] = bounded(from, "max", to.signed and -size or 0)
  end
  if saturated and value_bits(to) < value_bits(from) then
    lines[#lines + 1] = bounded(from, "min", size - 1)
  end
  local value = to.bits == 64 and widened(from) or to.wrap:format(from.bits == 64 and "x.x" or "x")
  lines[#lines + 1] = ("return %s;"):format(value)
  return lines
end

---@param to kiln.glsl.Integer
---@param saturated boolean
---@param mode table
---@return string[] statements
local function from_float(to, saturated, mode)
  local lines = { ("x = %s(x);"):format(mode.whole) }
  if saturated then
    local limit = ("%.1f"):format(2.0 ^ value_bits(to))
    lines[2] = ("if (kiln_isnan_float(x)) return %s(0);"):format(to.held)
    lines[3] = ("if (x >= %s) return %s;"):format(limit, to.most)
    lines[4] = ("if (x <= %s) return %s;"):format(to.signed and "-" .. limit or "0.0", to.least)
  end
  lines[#lines + 1] = to.bits < 64 and ("return %s;"):format(to.wrap:format("x"))
    or "return kiln_flip_long(kiln_whole_ulong(x), uvec2(floatBitsToUint(x)));"
  return lines
end

---@param from kiln.glsl.Integer
---@param mode table
---@return string[] statements
local function to_float(from, mode)
  if from.bits < 32 then return { "return float(x);" } end
  if not from.signed then
    return { ("return kiln_round_ulong(%s, %d);"):format(widened(from), mode.size) }
  end
  return {
    ("uvec2 v = %s;"):format(widened(from)),
    ("int mode = int(v.y) < 0 ? %d : %d;"):format(mode.negative or mode.size, mode.size),
    "return kiln_flip(kiln_round_ulong(kiln_abs_long(v), mode), uintBitsToFloat(v.y));",
  }
end

---@param name string
---@return string? text
function M.find(name)
  local to_name, suffix, from_name = name:match("^kiln_convert_(%l+)(.*)_(%l+)$")
  if not to_name then return nil end
  local rounding, saturated = suffix:gsub("^_sat", "")
  local to, from, mode = types[to_name], types[from_name], modes[rounding]
  local known = (to or to_name == "float") and (from or from_name == "float")
  if not (known and mode) then return nil end
  local lines = to and from and between_integers(to, from, saturated > 0)
    or to and from_float(to, saturated > 0, mode)
    or from and to_float(from, mode)
    or { "return x;" }
  local result, parameter = to and to.held or "float", from and from.held or "float"
  return ("%s %s(%s x) {\n  %s\n}\n"):format(result, name, parameter, table.concat(lines, "\n  "))
end

return M
