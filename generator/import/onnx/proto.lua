-- Turns decoded ONNX messages into values, types and attributes.
local Array = require("onnx.array")
local Value = require("onnx.value")
local check = require("common.check")
local list = require("onnx.list")
local native = require("onnx.native")

local M = {}

-- By ONNX's number for each.
local TYPES = list.words([[float uchar char ushort short int long string bool half double uint ulong
  complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4
  float4e2m1 float8e8m0 uint2 int2 float6e2m3 float6e3m2]])
local KINDS = list.words("float int string tensor graph floats ints strings")
local SUPPORTED =
  list.set("float uchar char ushort short int long bool half double uint ulong")
local FIELDS = {
  float = "float_data",
  double = "double_data",
  long = "int64_data",
  uint = "uint64_data",
  ulong = "uint64_data",
}

---@param code? integer
---@return string
function M.type(code)
  local name = TYPES[code] or ("number %s"):format(code or 0)
  check(SUPPORTED[name], "the type %s is not supported", name)
  return name
end

local function whole(buffer)
  local type, count = native.describe(buffer)
  return Array.new(type, { count }, buffer)
end

local function numbers(buffer) return Value.constant(whole(buffer)):numbers() end

local function external_data(tensor, type, count)
  local entries = {}
  for _, entry in ipairs(tensor.external_data) do
    entries[entry.key or ""] = entry.value
  end
  local function number(key, default)
    local text = entries[key] or tostring(default)
    return check(text:match("^%d+$") and math.tointeger(tonumber(text)), "its %s is no number", key)
  end
  local size = count * native.element_size(type)
  check(number("length", size) == size, "its external length is not that of its shape")
  local location = check(entries.location, "it names no external file")
  local data = native.reinterpret(native.load_external(location), type, count, number("offset", 0))
  return check(data, "the file '%s' is truncated", location)
end

local function elements(tensor, type, count)
  if tensor.data_location == 1 then return external_data(tensor, type, count) end
  local data = tensor.raw_data or tensor[FIELDS[type] or "int32_data"]
  local stored_type, stored = native.describe(data)
  local expected = tensor.raw_data and count * native.element_size(type) or count
  check(stored == expected, "its data is not as long as its shape says")
  if not tensor.raw_data and stored_type ~= type then
    data = whole(data):copy(type == "half" and "ushort" or type).data
  end
  return native.reinterpret(data, type, count, 0)
end

---A constant of `int4` or `uint4` has only its `type` and `wide`, so only an input that names those
---types is given one.
---@class (partial) onnx.Value
---@field wide? onnx.Value The same numbers, as char or uchar.

local WIDENED = { int4 = "char", uint4 = "uchar" }

---@return onnx.Value
local function nibbles(tensor, type, shape)
  local count = list.count(shape)
  local wide = Array.new(WIDENED[type], shape)
  native.unpack_nibbles(wide.data, elements(tensor, "uchar", (count + 1) // 2))
  return { type = type, wide = Value.constant(wide) }
end

---@return onnx.Value # Or just a `type`, if that is not supported, for whatever uses it to refuse.
function M.tensor(tensor)
  local name = TYPES[tensor.data_type]
  if name and not SUPPORTED[name] and not WIDENED[name] then return { type = name } end
  check(not tensor.segment, "tensors in segments are not supported")
  local shape = numbers(tensor.dims)
  check(#shape <= Value.MAX_RANK, "rank %d is not supported", #shape)
  if WIDENED[name] then return nibbles(tensor, name, shape) end
  local type = M.type(tensor.data_type)
  local array = Array.new(type, shape, elements(tensor, type, list.count(shape)))
  return Value.constant(type == "bool" and array:copy() or array) -- A copy holds only 0 and 1.
end

local READERS = {
  float = function(attribute) return attribute.f or 0.0 end,
  int = function(attribute) return attribute.i or 0 end,
  string = function(attribute) return attribute.s or "" end,
  floats = function(attribute) return numbers(attribute.floats) end,
  ints = function(attribute) return numbers(attribute.ints) end,
  strings = function(attribute) return attribute.strings end,
  graph = function(attribute) return attribute.g and attribute end,
  tensor = function(attribute)
    local tensor = check(attribute.t, "an attribute has no tensor")
    M.type(tensor.data_type)
    return M.tensor(tensor)
  end,
}

---@return {name: string, kind: string?, value: any}
function M.attribute(attribute)
  local kind = KINDS[attribute.kind]
  return { name = attribute.name or "", kind = kind, value = kind and READERS[kind](attribute) }
end

---@param info table An input or an output of a graph.
---@return string? type
---@return (integer|string)[]? shape A size that is not fixed is its symbol, or "?".
function M.declared(info)
  if not info.type then return end
  local tensor = check(info.type.tensor, "only tensors are supported")
  local shape = tensor.shape
    and list.map(tensor.shape.dims, function(dim)
      if dim.size and dim.size >= 0 then return dim.size end
      return dim.symbol ~= "" and dim.symbol or "?"
    end)
  return (tensor.data_type or 0) ~= 0 and M.type(tensor.data_type) or nil, shape
end

return M
