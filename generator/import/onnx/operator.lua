-- Declares what an operator's entry understands, and refuses a node that has anything else.
local check = require("common.check")
local list = require("onnx.list")
local require_constant = require("onnx.require_constant")

---An entry sees its node: the attributes by name, and these.
---@class onnx.Node
---@field op_type string With its domain, unless that is the standard one.
---@field opset integer Of the standard operators.
---@field inputs onnx.Value[]
---@field output_count integer With those that are left out.
---@field more_outputs boolean It names an output after the first.
---@field wanted boolean[] Which outputs something uses.
---@field alone boolean[] Which inputs nothing else uses.
---@field [string] any

---@class onnx.Operator
---@field inputs table[]
---@field attributes table<string, any>
---@field convert fun(node: onnx.Node, ...: onnx.Value): ...

local M = {}

-- Attributes that have no default. One that has takes its kind from that.
for _, kind in ipairs(list.words("int float string tensor graph ints floats strings")) do
  M[kind:upper()] = { kind = kind }
end

local function kind_of(default)
  if type(default) == "table" then return default.kind end
  return type(default) == "string" and "string"
    or math.type(default) == "float" and "float"
    or "int"
end

---Declares an attribute of which only some values are implemented. Another is refused even in a
---node whose inputs are unknown.
---@param default string|integer
---@param choices? table<string|integer, any> Its keys are the values. By default, just that one.
function M.among(default, choices)
  return { kind = kind_of(default), default = default, choices = choices or { [default] = true } }
end

local INTEGERS = "char uchar short ushort int uint long ulong"
local TYPE_SETS = {
  any = "float half double bool " .. INTEGERS,
  real = "float half double",
  number = "float half double " .. INTEGERS,
  wide = "float half double int long",
  signed = "float half double char short int long",
  pooled = "float half char uchar",
  ordered = "float half double bool char uchar int long",
  quantized = "char uchar short ushort int",
  packable = "int4 uint4 char uchar short ushort int",
  integer = INTEGERS,
  index = "int long",
  byte = "char uchar",
  bool = "bool",
  refused = "",
}

---@param inputs string Such as `x:real w:same axes:index!? rest:same*`. After the colon is a set of
---types, or `same` as the first input's, or `refused`; `!` must be constant, `?` may be absent,
---`*` repeats.
---@param attributes table<string, any> Each one's default, or its kind.
---@param convert fun(node: onnx.Node, ...: onnx.Value): ... Returns the outputs.
---@return onnx.Operator
function M.define(inputs, attributes, convert)
  local parsed = list.map(list.words(inputs), function(word)
    local name, types, marks = word:match("^([%w_]+):(%a+)(.*)$")
    return {
      name = name,
      types = types ~= "same" and list.positions(list.words(TYPE_SETS[types])),
      constant = marks:find("!", 1, true),
      optional = marks:find("[?*]"),
      repeats = marks:find("*", 1, true),
    }
  end)
  return { inputs = parsed, attributes = attributes, convert = convert }
end

---@param operator onnx.Operator
---@param given {name: string, kind: string, value: any}[]
---@return table<string, any>
function M.attributes(operator, given)
  local result, faults = {}, {}
  for _, attribute in ipairs(given) do
    local name, default = attribute.name, operator.attributes[attribute.name]
    local choices = type(default) == "table" and default.choices
    if default == nil then
      faults[#faults + 1] = ("the attribute '%s' is not supported"):format(name)
    elseif attribute.kind ~= kind_of(default) or result[name] ~= nil then
      faults[#faults + 1] = ("the attribute '%s' must be given once, as %s"):format(
        name,
        kind_of(default)
      )
    elseif choices and choices[attribute.value] == nil then
      faults[#faults + 1] = ("%s = %s is not supported"):format(name, attribute.value)
    end
    result[name] = attribute.value
  end
  check(#faults == 0, "%s", table.concat(faults, "; "))
  for name, default in pairs(operator.attributes) do
    if type(default) == "table" then default = default.default end
    if result[name] == nil then result[name] = default end
  end
  return result
end

---@param operator onnx.Operator
---@param values onnx.Value[] With holes for inputs that are left out.
---@param names string[] What the model calls them.
function M.check_inputs(operator, values, names)
  local last = operator.inputs[#operator.inputs]
  for i = 1, math.max(#names, #operator.inputs) do
    local input, value = operator.inputs[i] or last and last.repeats and last, values[i]
    if value then
      check(input, "it has too many inputs")
      local name = ("%s ('%s')"):format(input.name, names[i])
      if input.types then
        check(next(input.types), "the input %s is not supported", name)
        check(input.types[value.type], "the type %s is not supported for %s", value.type, name)
      else
        check(value.type == values[1].type, "%s is %s, not %s", name, value.type, values[1].type)
      end
      if input.constant and not value.wide then require_constant(value, input.name) end
    elseif input then
      local hole = input.repeats and i <= #names
      check(input.optional and not hole, "the input %s is missing", input.name)
    end
  end
end

---@return any # The attribute, which must be given.
function M.required(node, name) return check(node[name], "the attribute '%s' is missing", name) end

---@return any # What `choices` holds for the attribute's value.
function M.choice(node, name, choices)
  local chosen = choices[M.required(node, name)]
  check(chosen ~= nil, "%s = %s is not supported", name, node[name])
  return chosen
end

---@param input? onnx.Value
---@return number[]? # A list that older opsets give as an attribute, and newer ones as an input.
function M.list(node, name, input)
  check(not (input and node[name]), "'%s' is both an attribute and an input", name)
  return input and input:numbers() or node[name]
end

---@param value onnx.Value
---@return number
function M.scalar(value, name) return check(value:number(), "%s must be one number", name) end

return M
