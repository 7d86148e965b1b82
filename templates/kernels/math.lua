-- Exponentials and their relatives, with no branch and no table, so that they run at any width. A
-- CPU driver's own can be many times slower on vectors.
--
-- Each function here takes a type's name, such as "float16", and gives the name of a function of
-- that type: `${require("kernels.math").exp(T)}(x)`. That is the built-in one where it is as good.
-- The code treats every lane alike, and keeps its accuracy whether or not a * b + c is fused.

local code = require("lang.code")
local native = require("native")
local target = require("lang.target")

local M = {}

-- Lowest power first. tests/ops/fit_polynomials.py prints all but a leading 1.
local POLYNOMIALS = {
  EXPM1 = "0.49999997 0.16666542 0.04166743 0.0083668735 0.0013871859",
  EXP2 = "1.0 0.693147 0.24022247 0.055507112 0.009671294 0.0013269406",
  ATANH = "0.33333206 0.20010869 0.13999279 0.14013556",
  ERF_ABOVE = "1.1283791 0.20548949 0.054526072 0.004347921 0.00028683903 1.7916907e-06",
  ERF_BELOW = "0.515442 0.120144635 0.016150838 0.001282547 3.5508172e-05",
  TAIL = "-1.0 -1.1511112 -0.45915782 -0.052630942 0.007220353 -0.0002179199 "
    .. "-0.00017699889 4.7215268e-05 -6.029774e-06 4.0464832e-07 -1.1323956e-08",
}

---@param terms string[]
---@param x string
---@return string code
local function horner(terms, x)
  return "(" .. table.concat(terms, (" + %s * ("):format(x)) .. (")"):rep(#terms)
end

---A CPU would wait on one long chain, so there the even and the odd powers go side by side.
---@param name string
---@param x string
---@return string code
local function polynomial(name, x)
  local all, even, odd = {}, {}, {}
  for number in POLYNOMIALS[name]:gmatch("%S+") do
    table.insert(#all % 2 == 0 and even or odd, number .. "f")
    table.insert(all, number .. "f")
  end
  if target.class.gpu then return horner(all, x) end
  local square = ("%s * %s"):format(x, x)
  return ("(%s + %s * %s)"):format(horner(even, square), x, horner(odd, square))
end

---Defines a function of `x`. In its body $T is the type, $I the integer of that width, $NAME(v) a
---polynomial, and $name(v) a function of this module.
---@param name string
---@param T string
---@param body string
---@return string name
local function define(name, T, body)
  return code.helper(("kiln_%s_%s"):format(name, T), T, T .. " x", function()
    local text = body:gsub("%$(%u[%u%d_]+)%((%a)%)", polynomial)
    text = text:gsub("%$(%l[%w_]*)", function(other) return M[other](T) end)
    return (text:gsub("%$T", T):gsub("%$I", "int" .. T:match("%d*$")):gsub("\n$", ""))
  end)
end

---@param name string
---@param builtin string For GPUs, which have instructions for it, for shaders, and for halves.
---@param body string
local function on_cpus(name, builtin, body)
  ---@param T string
  ---@return string
  M[name] = function(T)
    local own = T:find("^float") and native.backend() == "opencl" and not target.class.gpu
    return own and define(name, T, body) or builtin
  end
end

-- x = k * log(2) + r, for a whole k. Adding 1.5 * 2^23 rounds, and leaves k in the low bits. The
-- first part of log(2) is so short that its product with k is exact.
local REDUCE = [[
const $I k = as_$I(x * M_LOG2E_F + 0x1.8p23f) - 0x4b400000;
const $T n = convert_$T(k), r = x - n * 0.693359375f + n * 2.12194442e-4f;
]]

-- Two factors reach both the subnormals and infinity. Unsigned bits let a NaN's wild k wrap.
on_cpus("exp", "exp", [[
x = x < -104.0f ? -104.0f : x;
x = x > 89.0f ? 89.0f : x;
]] .. REDUCE .. [[
const u$I low = as_u$I(k >> 1), high = as_u$I(k) - low;
return (1.0f + (r + r * r * $EXPM1(r))) * as_$T((low + 127) << 23) * as_$T((high + 127) << 23);
]])

-- For x <= 0, a difference from the largest element. The error grows with x, as that of the rounded
-- difference does. The constant is 1.5 * 2^23 + 127, so that k = -127 gives a factor of zero.
on_cpus("exp_negative", "exp", [[
x = x < -88.0f ? -88.0f : x;
const $T biased = x * M_LOG2E_F + 0x1.8000fep23f, r = x * M_LOG2E_F + (0x1.8000fep23f - biased);
return $EXP2(r) * as_$T(as_u$I(biased) << 23);
]])

-- For x from -127, which gives zero, to 127.
on_cpus("exp2_bounded", "exp2", [[
const $T biased = x + 0x1.8000fep23f, r = x - (biased - 0x1.8000fep23f);
return $EXP2(r) * as_$T(as_u$I(biased) << 23);
]])

-- 2^k itself could overflow where the result does not.
on_cpus("expm1", "expm1", [[
x = x < -18.0f ? -18.0f : x;
x = x > 89.0f ? 89.0f : x;
]] .. REDUCE .. [[
const $T scale = as_$T(as_u$I(k + 126) << 23);
return fabs(x) < 0x1p-25f ? x : 2.0f * (scale * (r + r * r * $EXPM1(r)) + (scale - 0.5f));
]])

-- For x from -0.5 to 1, as 2 * atanh(s).
on_cpus("log1p_unit", "log1p", [[
const $T s = x / (2.0f + x), z = s * s;
return x - s * (x - 2.0f * z * $ATANH(z));
]])

-- x = 2^k * m, where m is within a factor of sqrt(2) of 1. A subnormal is scaled up first.
on_cpus("log", "log", [[
const u$I bits = as_u$I(x < FLT_MIN ? x * 0x1p23f : x);
const $I k = as_$I(bits - 0x3f3504f3) >> 23;
const $T m = as_$T(bits - (as_u$I(k) << 23)), n = convert_$T(k) - (x < FLT_MIN ? ($T)23.0f : 0.0f);
const $T y = n * 0.693359375f + ($log1p_unit(m - 1.0f) - n * 2.12194442e-4f);
return x > 0.0f ? (x < INFINITY ? y : x) : x == 0.0f ? ($T)(-INFINITY) : NAN;
]])

-- As e / (e + 2), where e = expm1(2 * |x|).
on_cpus("tanh", "tanh", [[
const $T given = x;
x = 2.0f * (fabs(x) > 10.0f ? 10.0f : fabs(x));
]] .. REDUCE .. [[
const $T scale = as_$T(as_u$I(k + 127) << 23), e = scale * (r + r * r * $EXPM1(r)) + (scale - 1.0f);
return copysign(e / (e + 2.0f), given);
]])

on_cpus("erf", "erf", [[
const $T z = x * x, y = x * ($ERF_ABOVE(z) / (1.0f + z * $ERF_BELOW(z)));
return ((fabs(x) > 3.92f) | (fabs(y) > 1.0f)) ? copysign(($T)1.0f, x) : y;
]])

---x times the normal distribution function, whose tail beyond `a` is a power of two. That is far
---shorter than an `erfc`, so it is for every class.
---@param T string
---@return string
function M.gelu(T)
  if not T:find("^float") then
    local through = "return convert_$T(%s(convert_float%s(x)));"
    local lanes = T:match("%d*$")
    return define("gelu", T, through:format(M.gelu("float" .. lanes), lanes))
  end
  -- The tail ends where its power of two is zero.
  local last = M.exp2_bounded(T) == "exp2" and "14.5f" or "12.235f"
  return define("gelu", T, ([[
const $T a = fabs(x) < LAST ? fabs(x) : LAST;
return (x < 0.0f ? 0.0f : x) - a * $exp2_bounded($TAIL(a));
]]):gsub("LAST", last))
end

---The quickest form of a built-in function that is close enough for a picture of `element`s. GLSL
---bounds the error of the `native_` ones. OpenCL does not, and some drivers give only 14 bits.
---@param name "exp2"|"log2"
---@param element kiln.Type
---@return string
function M.quickest(name, element)
  local close = element.bits == 8 or native.backend() ~= "opencl" or target.class.close_natives
  return close and "native_" .. name or name
end

return M
