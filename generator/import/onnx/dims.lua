-- The sizes that `--dim` lets vary, and the axes of the inputs that have them.
local Refusals = require("common.refusals")
local Size = require("onnx.size")
local check = require("common.check")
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
---@field fixed table<string, integer> The same, from `--shape` and `--const`.
---@field made table<string, onnx.Count> By the name that the pipeline has.
---@field declared table<string, (integer|string)[]|false> Each input's shape.
---@field given table<onnx.Count, string> The option that made each dim.
---@field replaced table<onnx.Count, string> An option that took an axis from that dim.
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
local function add_range(self, target, name, range)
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
  self.made[name] = Size.dim(name, min, max, multiple)
  self.given[self.made[name]] = "--dim " .. target
  return self.made[name]
end

---@param text string Such as `seq` or `past + seq`.
---@return string[] # The names and numbers that it adds up. None if it is no sum.
local function terms(text)
  local parts = list.words((text:gsub("+", " ")))
  return table.concat(parts, "+") == text:gsub(" ", "") and parts or {}
end

local function as_number(term) return #term < 10 and term:match("^%d+$") and tonumber(term) end

---@return onnx.Count? # If the text is a sum of numbers and of names that have sizes.
---@return string? # Otherwise, a name that has none.
local function sum(self, text)
  local total = 0 ---@type onnx.Count
  local parts = self.sizes[text] and { text } or terms(text)
  for _, part in ipairs(parts) do
    local size = self.sizes[part] or as_number(part) or self.symbols[part] or self.fixed[part]
    if not (size or self.made[part]) then return nil, part end
    total, self.unused[part] = total + (size or self.made[part]), nil
  end
  return parts[1] and total
end

local function set_axis(self, input, number, size)
  local option = ("--dim %s:%s"):format(input, number)
  local shape = check(self.declared[input], "%s: give that input's rank by --shape", option)
  local axis = math.tointeger(tonumber(number)) or #shape
  check(axis >= -#shape and axis < #shape, "%s: that input has %d axes", option, #shape)
  axis = axis % #shape + 1
  local symbol = shape[axis]
  check(type(symbol) == "string", "%s: the model fixes that axis at %s", option, symbol)
  self.axes[input] = self.axes[input] or {}
  check(not self.axes[input][axis], "%s is given twice", option)
  self.axes[input][axis] = size
  if self.sizes[symbol] then self.replaced[self.sizes[symbol]] = option end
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
---@param fixed table<string, integer> The sizes that other options give to the axes' names.
---@return onnx.Dims
function Dims.read(texts, declared, ports, fixed)
  local self = setmetatable({ list = {}, sizes = {}, axes = {}, symbols = {}, unused = {} }, Dims)
  self.declared, self.fixed, self.made, self.given, self.replaced = declared, fixed, {}, {}, {}
  local taken, ranges, sums = list.positions(ports), {}, {}
  for _, text in ipairs(texts) do
    local target, value = text:match("^(.+)=(.+)$")
    check(target, "--dim needs NAME=MIN..MAX or INPUT:AXIS=MIN..MAX, not '%s'", text)
    local joined = text:find("=[%w_.:+ ]+[,; ][^=]+=")
    check(not joined, "--dim takes one dim, not '%s'; repeat the option for each", text)
    local input, axis = target:match("^(.*):(%-?%d+)$")
    if declared[input] ~= nil then
      table.insert(value:find("^[%d-]*%.%.") and ranges or sums, { input, axis, value })
    else
      check(not self.sizes[target], "--dim %s is given twice", target)
      self.sizes[target] = add_range(self, target, identifier(target, taken), value)
      self.unused[target] = true
    end
  end
  local names = axis_names(declared)
  for _, name in ipairs(names) do
    self.symbols[name], self.unused[name] = self.sizes[name], nil
  end
  for _, option in ipairs(ranges) do
    local input, axis, range = table.unpack(option)
    local name = identifier(input .. "_" .. axis, taken)
    set_axis(self, input, axis, add_range(self, input .. ":" .. axis, name, range))
  end
  for _, option in ipairs(sums) do
    local input, axis, value = table.unpack(option)
    local size, unknown = sum(self, value)
    local given = ("--dim %s:%s=%s"):format(input, axis, value)
    local is_name = unknown and unknown:find("^%a")
    check(not is_name, "%s: no dim is called '%s'; give --dim %s=MIN..MAX", given, unknown, unknown)
    check(size, "%s needs a range such as 1..512, or a sum such as past+seq", given)
    set_axis(self, input, axis, size)
  end
  for _, name in ipairs(names) do
    local size = not self.symbols[name] and name:find("[^%d +]") and sum(self, name)
    if size and (Size.is(size) or not fixed[name]) then self.symbols[name] = size end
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

---@return boolean # Whether an axis of that name gets its size from other axes.
function Dims:follows(name)
  local parts, named = terms(name), list.positions(axis_names(self.declared))
  local function has_size(part) return named[part] or self.sizes[part] or as_number(part) end
  return #parts > 1 and name:find("[^%d +]") ~= nil and list.all(parts, has_size)
end

---@return string[] # The options that give `total` to the axes that have `size`, if they can.
local function retied(self, size, total)
  local text, options = tostring(total):gsub(" ", ""), {}
  local parts = terms(text)
  local possible = Size.is(size) and #parts > 1 and not list.positions(parts)[tostring(size)]
  if not possible or sum(self, text) ~= total then return options end
  for _, input in ipairs(list.sorted_keys(self.declared)) do
    local shape = self.declared[input] or {}
    local sizes = self:of(input, shape)
    for axis = 1, #shape do
      local option = Refusals.option("--dim", ("%s:%d=%s"):format(input, axis - 1, text))
      if sizes[axis] == size then table.insert(options, option) end
    end
  end
  local own = options[1] and self.given[size]
  if own then table.insert(options, "in place of " .. own) end
  return options
end

---@param a onnx.Count
---@param b onnx.Count
---@return string[] # Options that make the two the same, where one is an input's and one a sum.
function Dims:equating(a, b)
  local options = retied(self, a, b)
  return options[1] and options or retied(self, b, a)
end

---The runtime reads each dim from an axis.
---@param shapes onnx.Count[][] Those of the inputs.
function Dims:check_read(shapes)
  local axes = list.positions(list.map(list.join(table.unpack(shapes)), tostring))
  for _, dim in ipairs(self.list) do
    local size = self.made[dim.name]
    local other = not axes[dim.name] and self.replaced[size]
    check(not other, "%s and %s are for the same axis; leave one out", other, self.given[size])
    check(axes[dim.name], "--dim %s is not by itself an axis of any input that stays one", dim.name)
  end
end

return Dims
