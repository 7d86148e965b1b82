-- Built-ins that treat each lane alone. The library has those that GLSL lacks, or has too loosely.

local convert = require("targets.glsl.convert")
local library = require("targets.glsl.library")
local memory = require("targets.glsl.memory")
local operators = require("targets.glsl.operators")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local all = types.all

local M = { named = {}, patterns = {} }

---GLSL's own, for whole vectors.
---@type table<string, string>
local forms = {
  fabs = "abs(%s)",
  rint = "roundEven(%s)",
  mad = "(%s * %s + %s)",
  mad24 = "(%s * %s + %s)",
  mul24 = "(%s * %s)",
}
for name in ("floor ceil trunc degrees radians"):gmatch("%S+") do
  forms[name] = name .. "(%s)"
end
for name in ("min max"):gmatch("%S+") do
  forms[name] = name .. "(%s, %s)"
end
for name in ("clamp fma mix smoothstep"):gmatch("%S+") do
  forms[name] = name .. "(%s, %s, %s)"
end
for name, form in pairs({
  cos = "cos(%s)",
  sin = "sin(%s)",
  tan = "tan(%s)",
  exp = "exp(%s)",
  exp2 = "exp2(%s)",
  exp10 = "exp2(%s * 3.32192809)",
  log = "log(%s)",
  log2 = "log2(%s)",
  log10 = "(log2(%s) * 0.301029996)",
  sqrt = "sqrt(%s)",
  rsqrt = "inversesqrt(%s)",
  recip = "(1.0 / %s)",
  divide = "(%s / %s)",
  powr = "pow(%s, %s)",
}) do
  forms["native_" .. name], forms["half_" .. name] = form, form
end

---The type that the library takes or gives for this one.
---@param T kiln.glsl.Type
---@return kiln.glsl.Type
local function without_half(T)
  if T.lane ~= all.half then return T end
  return types.vector(all.float, T.lanes)
end

---@param name string
---@return boolean
function M.in_library(name)
  local stem = "kiln_" .. name
  return (library.find(stem .. "_float") or library.find(stem .. "_uint")) ~= nil
end

---@param T kiln.glsl.Type
---@param name string
---@param ... kiln.glsl.Value Scalars.
---@return kiln.glsl.Value
local function call_library(T, name, ...)
  local arguments = { ... }
  for i, argument in ipairs(arguments) do
    arguments[i] = convert.to(without_half(argument.type), argument)
  end
  return convert.to(T, values.from_library(without_half(T), name, table.unpack(arguments)))
end

---@type kiln.glsl.Builtin
function M.lanewise(T, arguments, name)
  local first = arguments[1].type.lane
  local own = ("%s_%s"):format(name, without_half(first).name)
  if T.lane == all.half and (name == "nextafter" or name == "nan") then
    unit.refuse("there is no '%s' for half", name)
  elseif library.find("kiln_" .. own) then
    local function on_lane(part, ...) return call_library(part, own, ...) end
    return values.by_parts(name, T, arguments, on_lane, 1)
  end
  return values.by_parts(name, T, arguments, function(part, ...)
    local codes = {}
    for i, argument in ipairs({ ... }) do
      codes[i] = convert.to(part, argument).code
    end
    return values.new(part, forms[name], table.unpack(codes))
  end)
end

for name in pairs(forms) do
  M.named[name] = M.lanewise
end

---@type kiln.glsl.Builtin
local function classify(_, arguments, name)
  return operators.relation(name, arguments, function(...)
    if name == "isnormal" and arguments[1].type.lane == all.half then
      local body = "return abs(float(a)) >= 6.103515625e-5 && abs(float(a)) <= 65504.0;"
      return values.helper(name, all.bool, { ... }, function() return body end).code
    end
    return call_library(all.bool, name .. "_float", ...).code
  end, 1)
end
M.named.signbit = classify
M.patterns[1] = { "^(is%l+)$", classify }

---The library gives the second result through an `out` parameter.
---@type kiln.glsl.Builtin
local function with_second_result(T, arguments, name)
  local pointer, effects = table.remove(arguments), {}
  local second = pointer.type.of
  for i, argument in ipairs(arguments) do
    arguments[i] = values.keep(effects, argument)
  end
  ---@param result kiln.glsl.Type
  ---@param which string
  ---@return kiln.glsl.Value
  local function one(result, which)
    return values.by_parts(name .. "_" .. which, result, arguments, function(part, ...)
      return values.helper(name .. "_" .. which, part, { ... }, function(a, b)
        local out = values.named(without_half(second.lane), "second")
        local first = call_library(all.float, name .. "_float", a, b or out, b and out)
        local chosen = values.named(which == "first" and all.float or out.type, which)
        local form = "%s second;\nfloat first = %s;\nreturn %s;"
        return form:format(out.type.native, first.code, convert.to(part, chosen).code)
      end)
    end, 1)
  end
  effects[#effects + 1] = memory.store(pointer, one(second, "second"))
  return values.after(effects, one(T, "first"))
end
for name in ("fract modf sincos frexp lgamma_r remquo"):gmatch("%S+") do
  M.named[name] = with_second_result
end

---@param value kiln.glsl.Value A float.
---@param rounding string Such as "_rtz", or "".
---@return kiln.glsl.Value The bits of a half.
function M.half_bits(value, rounding)
  local name = "half_bits" .. (rounding == "_rte" and "" or rounding)
  local function on_lane(T, x) return values.from_library(T, name, x) end
  return values.by_parts(name, types.vector(all.ushort, value.type.lanes), { value }, on_lane, 1)
end

---@type kiln.glsl.Builtin
local function convert_as_asked(T, arguments, suffix)
  local value = arguments[1]
  if suffix == "" then return convert.to(T, value) end
  if T.lane == all.half then
    local real = convert_as_asked(without_half(T), arguments, suffix)
    return convert.bits(T, M.half_bits(real, suffix))
  end
  local name = ("convert_%s%s_%s"):format(T.lane.name, suffix, without_half(value.type.lane).name)
  local function on_lane(part, x) return call_library(part, name, x) end
  return values.by_parts("convert" .. suffix, T, arguments, on_lane, 1)
end
M.patterns[2] = { "^convert_%l+%d*(.*)$", convert_as_asked }
M.patterns[3] = { "^as_%l+%d*$", function(T, arguments) return convert.bits(T, arguments[1]) end }

---@type kiln.glsl.Builtin
function M.named.select(T, arguments)
  local a, b, mask = table.unpack(arguments)
  if T.lanes > 1 then return operators.select(a, b, mask) end
  local form = T.bits == 64 and "mix(%s, %s, bvec2(%s))" or "mix(%s, %s, %s)"
  return values.new(T, form, a.code, b.code, convert.truth(mask))
end

---@type kiln.glsl.Builtin
function M.named.bitselect(T, arguments)
  return values.helper("bitselect", T, arguments, function(a, b, c)
    local U, binary = types.integer(T, false), operators.binary
    a, b, c = convert.bits(U, a), convert.bits(U, b), convert.bits(U, c)
    return convert.bits(T, convert.to(U, binary("^", a, binary("&", binary("^", a, b), c))))
  end)
end

return M
