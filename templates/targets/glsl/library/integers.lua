-- Built-ins on integers of up to 32 bits. `$field` is that field of the type in types.lua,
-- and `$SIGN` is GLSL's letter for its sign.

local types = require("targets.glsl.library.types")

local any = [[
uint kiln_abs_diff_$name($held x, $held y) { return uint(max(x, y)) - uint(min(x, y)); }

$held kiln_clz_$name($held x) { return $held($bits - 1 - findMSB(uint(x) & $mask)); }

$held kiln_ctz_$name($held x) { return $held(min(uint(findLSB(x)), uint($bits))); }

$held kiln_popcount_$name($held x) { return $held(bitCount(uint(x) & $mask)); }

$held kiln_hadd_$name($held x, $held y) { return (x & y) + ((x ^ y) >> 1); }

$held kiln_rhadd_$name($held x, $held y) { return (x | y) - ((x ^ y) >> 1); }

$held kiln_rotate_$name($held x, $held y) {
  uint v = uint(x) & $mask, n = uint(y) & (uint($bits) - 1u);
  return $wrap(v << n | v >> ((uint($bits) - n) & 31u));
}

$held kiln_mad_hi_$name($held x, $held y, $held z) { return $wrap(kiln_mul_hi_$name(x, y) + z); }
]]

local signed = [[
uint kiln_abs_$name(int x) { return x < 0 ? 0u - uint(x) : uint(x); }

int kiln_add_sat_$name(int x, int y) {
  return y < 0 ? max(x, $least - y) + y : min(x, $most - y) + y;
}

int kiln_sub_sat_$name(int x, int y) {
  return y < 0 ? min(x, $most + y) - y : max(x, $least + y) - y;
}
]]

local unsigned = [[
uint kiln_abs_$name(uint x) { return x; }

uint kiln_add_sat_$name(uint x, uint y) { return min(x, $most - y) + y; }

uint kiln_sub_sat_$name(uint x, uint y) { return max(x, y) - y; }
]]

local narrow = [[
$held kiln_mul_hi_$name($held x, $held y) { return x * y >> $bits; }

$held kiln_mad_sat_$name($held x, $held y, $held z) { return clamp(x * y + z, $least, $most); }

$held kiln_upsample_$name($held high, uint low) { return high << $bits | $held(low); }
]]

local whole = [[
// The product has 64 bits. The idle lane keeps Mesa from simplifying constant factors wrongly.
uvec2 kiln_product_$name($held x, $held y) {
  $SIGNvec2 high, low;
  $SIGNmulExtended($SIGNvec2(x, gl_LocalInvocationIndex), $SIGNvec2(y, 0), high, low);
  return uvec2(low.x, high.x);
}

$held kiln_mul_hi_$name($held x, $held y) { return $held(kiln_product_$name(x, y).y); }

$held kiln_mad_sat_$name($held x, $held y, $held z) {
  uvec2 sum = kiln_add_long(kiln_product_$name(x, y), kiln_convert_long_$name(z));
  return kiln_convert_$name_sat_$long(sum);
}

uvec2 kiln_upsample_$name($held high, uint low) { return uvec2(low, high); }
]]

local sources = {}
for _, name in ipairs({ "char", "uchar", "short", "ushort", "int", "uint" }) do
  local t = types[name]
  local parts = { any, t.signed and signed or unsigned, t.bits < 32 and narrow or whole }
  local fields = setmetatable({
    mask = types[t.signed and "u" .. name or name].most,
    long = t.signed and "long" or "ulong",
  }, { __index = t })
  sources[#sources + 1] = table.concat(parts, "\n")
    :gsub("%$wrap(%b())", function(value) return t.wrap:format(value) end)
    :gsub("%$SIGN", t.signed and "i" or "u")
    :gsub("%$(%l+)", fields)
end
return table.concat(sources, "\n")
