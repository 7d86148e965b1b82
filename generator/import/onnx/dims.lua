-- The sizes that `--dim` lets vary, and the axes of the inputs that have them.
local Refusals = require("onnx.refusals")
local Size = require("onnx.size")
local check = require("onnx.check")
local list = require("onnx.list")

---@class onnx.Dim
---@field name string An identifier.
---@field min integer
---@field max integer
---@field multiple integer

---@class onnx.Dims
---@field list onnx.Dim[] Those that have more than one size.
---@field sizes table<string, onnx.Count> By the name that the option has.
---@field axes table<string, table<integer, onnx.Count>> By input, those that an option numbers.
---@field symbols table<string, onnx.Count> By the model's name for an axis.
---@field unused table<string, true> Names that no axis has yet.
local Dims = {}
Dims.__index = Dims

local MAX_DIMS, MAX_NAME, MAX_SIZE = 8, 60, 0x7fffffff
local KEYWORDS = list.set("and or not true false device")

local function identifier(wish, taken)
  local name = wish:sub(-MAX_NAME):gsub("[^%w_]", "_"):gsub("^%A", "n%0")
  while taken[name] or KEYWORDS[name] do
    name = name .. "_"
  end
  taken[name] = true
  return name
end

---@param range string MIN..MAX, and perhaps :MULTIPLE.
---@return onnx.Count
local function add_range(self, name, range)
  local parts = { range:gsub("^[^:]*$", "%0:1"):match("^(%d+)%.%.(%d+):(%d+)$") }
  local min, max, multiple = table.unpack(list.map(parts, function(n) return tonumber(n) end))
  local valid = min and min <= max and max <= MAX_SIZE
  check(valid, "--dim needs a range such as 1..512, up to %d, not '%s'", MAX_SIZE, range)
  check(
    multiple > 0 and multiple <= MAX_SIZE and min % multiple == 0 and max % multiple == 0,
    "both ends of --dim's range %s must be multiples of its last number",
    range
  )
  if min < max then
    table.insert(self.list, { name = name, min = min, max = max, multiple = multiple })
    check(#self.list <= MAX_DIMS, "at most %d dims may vary", MAX_DIMS)
  end
  return Size.dim(name, min, max, multiple)
end

---@param text string Such as `seq` or `past + seq`.
---@return onnx.Count? # If it is a sum of numbers and of names that have ranges.
function Dims:sum(text)
  local total = 0 ---@type onnx.Count
  local parts = self.sizes[text] and { text } or list.words((text:gsub("+", " ")))
  if not self.sizes[text] and table.concat(parts, "+") ~= text:gsub(" ", "") then return nil end
  for _, part in ipairs(parts) do
    local size = self.sizes[part] or #part < 10 and part:match("^%d+$") and tonumber(part)
    if not size then return nil end
    total, self.unused[part] = total + size, nil
  end
  return parts[1] and total
end

---@param declared table<string, (integer|string)[]|false> Each input's shape.
local function set_axis(self, input, number, size, declared)
  local option = ("--dim %s:%s"):format(input, number)
  local shape = check(declared[input], "%s: give that input's rank by --shape", option)
  local axis = math.tointeger(tonumber(number)) or #shape
  check(axis >= -#shape and axis < #shape, "%s: that input has %d axes", option, #shape)
  axis = axis % #shape + 1
  local symbol = shape[axis]
  check(type(symbol) == "string", "%s: the model fixes that axis at %s", option, symbol)
  self.axes[input] = self.axes[input] or {}
  check(not self.axes[input][axis], "%s is given twice", option)
  self.axes[input][axis] = size
  if symbol ~= "?" then self.symbols[symbol] = self.symbols[symbol] or size end
end

local function axis_names(declared)
  local names = {}
  for _, shape in pairs(declared) do
    for _, symbol in ipairs(shape or {}) do
      if type(symbol) == "string" and symbol ~= "?" then names[symbol] = true end
    end
  end
  return list.sorted_keys(names)
end

---@param texts string[] NAME=RANGE, INPUT:AXIS=RANGE or INPUT:AXIS=SUM.
---@param declared table<string, (integer|string)[]|false> Each input's shape.
---@param ports string[] The names of the inputs and outputs, which no dim may have.
---@return onnx.Dims
function Dims.read(texts, declared, ports)
  local self = setmetatable({ list = {}, sizes = {}, axes = {}, symbols = {}, unused = {} }, Dims)
  local taken, numbered = list.positions(ports), {}
  for _, text in ipairs(texts) do
    local target, value = text:match("^(.+)=(.+)$")
    check(target, "--dim needs NAME=MIN..MAX or INPUT:AXIS=MIN..MAX, not '%s'", text)
    local input, axis = target:match("^(.*):(%-?%d+)$")
    if declared[input] ~= nil then
      table.insert(numbered, { input, axis, value })
    else
      check(not self.sizes[target], "--dim %s is given twice", target)
      self.sizes[target] = add_range(self, identifier(target, taken), value)
      self.unused[target] = true
    end
  end
  local names = axis_names(declared)
  for _, name in ipairs(names) do
    if self.sizes[name] or name:find("[^%d +]") then self.symbols[name] = self:sum(name) end
  end
  for _, option in ipairs(numbered) do
    local input, axis, value = table.unpack(option)
    local size = self:sum(value) or add_range(self, identifier(input .. "_" .. axis, taken), value)
    set_axis(self, input, axis, size, declared)
  end
  local known = #names > 0 and "the names are " .. Refusals.some(names, ", ") or "none has a name"
  local unused = list.sorted_keys(self.unused)[1]
  check(not unused, "--dim %s names no axis of an input, and is no INPUT:AXIS; %s", unused, known)
  return self
end

---@param declared (integer|string)[]
---@return table<integer, onnx.Count> # The sizes that the options give to an input, by axis.
function Dims:of(input, declared)
  local sizes = {}
  for axis, symbol in ipairs(declared) do
    sizes[axis] = (self.axes[input] or {})[axis] or self.symbols[symbol]
  end
  return sizes
end

---The runtime reads each dim from an axis.
---@param shapes onnx.Count[][] Those of the inputs.
function Dims:check_read(shapes)
  local axes = list.positions(list.map(list.join(table.unpack(shapes)), tostring))
  for _, dim in ipairs(self.list) do
    check(axes[dim.name], "--dim %s is not by itself an axis of any input that stays one", dim.name)
  end
end

return Dims
