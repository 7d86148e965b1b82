-- Scalar arguments. Each travels in 32-bit lanes, or in a 16-bit one where halves can be passed.

local code = require("lang.code")
local native = require("native")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

---@param name string The scalar, or an item of it, as an expression.
---@param T kiln.Type
---@return string
local function number(name, T)
  local is_half = T == types.all.half
  local lane = is_half and target.class.half_scalars and native.backend() == "opencl" and "half"
    or T.float and "float"
    or (T.bits == 64 or T == types.all.uint) and "low"
    or "int"
  local value = native.uniform(0, name, nil, lane)
  local text = types.literal(value)
  if T.bits == 64 and type(value) == "string" then
    local high = native.uniform(0, name, name .. "_high", "high")
    return ("upsample((%s)%s, (uint)%s)"):format(T.signed and "int" or "uint", high, text)
  end
  if T == types.all.int or T == types.all.float or T.boolean then return text end
  return ("((%s)%s)"):format(T, text)
end

---@param self kiln.Object A vector.
---@param index integer
---@return string
local function item_at(self, index)
  return number(("%s[%d]"):format(self.name, index), self.compute)
end

---@param self kiln.Object A vector.
---@return string
local function all_items(self)
  local items = {}
  for i = 1, self.lanes do
    items[i] = item_at(self, i - 1)
  end
  return table.concat(items, ", ")
end

---@param self kiln.Object
---@return string
function M.value(self)
  if self.lanes == 1 then return number(self.name, self.compute) end
  if self.array then error("this is a list of floats, so it needs an index, such as [0]") end
  return ("((%s%d)(%s))"):format(self.compute, self.lanes, all_items(self))
end

---@param self kiln.Object A vector.
---@param index string Code.
---@param written string The same, as text.
---@return string
function M.item(self, index, written)
  local fixed = math.tointeger(tonumber(written:match("^%s*(%-?%d+)%s*$") or ""))
  if fixed and (fixed < 0 or fixed >= self.lanes) then
    error(("the index %d is not from 0 to %d"):format(fixed, self.lanes - 1))
  end
  if fixed then return item_at(self, fixed) end
  local helper, T = ("kiln_%s_item"):format(self.name), self.compute
  code.helper(helper, T, "KILN_PARAMS, int i", function()
    return ("const %s items[%d] = {%s};\nreturn items[i];"):format(T, self.lanes, all_items(self))
  end)
  return ("%s(KILN_ARGS, %s)"):format(helper, index)
end

return M
