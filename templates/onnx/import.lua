-- The importer's entry: a model file in, the text of a pipeline and its weights out.
local Array = require("onnx.array")
local Pipeline = require("onnx.pipeline")
local Refusals = require("onnx.refusals")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("onnx.check")
local graph = require("onnx.graph")
local list = require("onnx.list")
local native = require("onnx.native")
local proto = require("onnx.proto")

local NEWEST_OPSET = 21

local function opset_of(model)
  for _, opset in ipairs(model.opsets) do
    if (opset.domain or "") == "" or opset.domain == "ai.onnx" then
      local version = opset.version or 0
      local message = "opset %d is not supported; export the model with opset %d or older"
      check(version >= 1 and version <= NEWEST_OPSET, message, version, NEWEST_OPSET)
      return version
    end
  end
end

---@param texts string[] Each is INPUT=VALUE. Either side may hold `=`, so the names decide.
---@return table<string, string>
local function by_input(option, texts, inputs)
  local result = {}
  for _, text in ipairs(texts) do
    local name
    for _, input in ipairs(inputs) do
      local fits = text:sub(1, #input + 1) == input .. "="
      if fits and #input >= #(name or "") then name = input end
    end
    check(name, "%s %s names no input; the inputs are %s", option, text, table.concat(inputs, ", "))
    check(not result[name], "%s is given twice for '%s'", option, name)
    result[name] = text:sub(#name + 2)
  end
  return result
end

local function parse_shape(text)
  local sizes = list.map(
    list.words((text:gsub("x", " "))),
    function(word) return word:match("^%d+$") and math.tointeger(tonumber(word)) or -1 end
  )
  local valid = table.concat(sizes, "x") == text and not list.positions(sizes)[-1]
  check(valid, "--shape needs sizes such as 1x3x224x224, not '%s'", text)
  return sizes
end

local function check_shape(shape, declared, what)
  local fits = not declared
    or #shape == #declared
      and list.all(
        declared,
        function(size, i) return type(size) == "string" or size == shape[i] end
      )
  check(fits, "%s %s, but the model declares %s", what, list.text(shape), list.text(declared or {}))
end

local function load_constant(path, type)
  local value
  if path:sub(-3) == ".pb" then
    value = proto.tensor(native.load_message("Tensor", path))
    check(value.array, "the type %s is not supported", value.type)
  else
    local data, shape = native.load_npy(path)
    value = Value.constant(Array.new(native.describe(data), shape, data))
  end
  if not type or value.type == type then return value end
  local converted = Value.constant(value.array:copy(type))
  if not converted:is_float() then
    local before, after = value.array:reader(), converted.array:reader()
    for i = 0, value.count - 1 do
      check(before(i) == after(i), "%s holds %s, which is no %s", path, before(i), type)
    end
  end
  return converted
end

---Applies an input's options, and notes the size that they give to each symbolic axis.
local function fix_input(scope, info, shape_text, constant_path, symbols)
  local type, declared = proto.declared(info)
  local shape = shape_text and parse_shape(shape_text)
  if shape then check_shape(shape, declared, "--shape gives") end
  if constant_path then
    local constant = load_constant(constant_path, type)
    check_shape(constant.shape, shape or declared, "--const gives the shape")
    constant.label, shape = info.name, constant.shape
    scope.values[info.name] = constant
  end
  for i, size in ipairs(shape and declared or {}) do
    if size ~= "?" then symbols[size] = symbols[size] or shape[i] end
  end
  return shape or {}
end

local function make_input(scope, info, shape, symbols)
  local element_type, declared = proto.declared(info)
  local advice = "; fix it with --shape " .. info.name .. "=1x3x..."
  shape = shape
    or list.map(check(declared, "it has no shape%s", advice), function(size)
      if type(size) == "number" then return size end
      return check(symbols[size], "its shape %s is dynamic%s", list.text(declared), advice)
    end)
  check(element_type, "it has no type")
  local tensor = Tensor.new({ type = element_type, shape = shape, varies = true })
  local value = Value.stored(tensor, shape)
  scope.pipeline:add_input(info.name, tensor)
  return value
end

local function add_inputs(scope, inputs, request)
  local names = list.map(inputs, function(info) return check(info.name, "an input has no name") end)
  local shapes = by_input("--shape", request.shapes, names)
  local constants = by_input("--const", request.constants, names)
  local last, fixed, symbols = list.positions(names), {}, {}
  for i, name in ipairs(names) do
    check(last[name] == i, "'%s' is defined twice", name)
    if shapes[name] or constants[name] then
      fixed[name] = scope.refusals:try(
        "input",
        name,
        fix_input,
        scope,
        inputs[i],
        shapes[name],
        constants[name],
        symbols
      )
      if not fixed[name] then scope.values[name] = false end
    end
  end
  for i, name in ipairs(names) do
    if scope.values[name] == nil then
      scope.values[name] =
        scope.refusals:try("input", name, make_input, scope, inputs[i], fixed[name], symbols)
    end
  end
end

local function add_output(scope, info)
  local value = graph.lookup(scope, info.name or "")
  if not value then return end
  check(value.shape, "the type %s is not supported", value.type)
  local type, declared = proto.declared(info)
  check((type or value.type) == value.type, "it is %s, but the model declares %s", value.type, type)
  check_shape(value.shape, declared, "it has the shape")
  scope.pipeline:add_output(info.name, value:laid())
end

local function convert(request)
  local model = native.load_message("Model", request.path)
  local body = check(model.graph, "the file has no graph: it is truncated, or no ONNX model")
  check(#model.opsets > 0, "the file names no opset: it is truncated, or no ONNX model")
  check(#body.outputs > 0, "the graph has no output")
  local scope = { values = {}, depth = 0, refusals = Refusals.new(), pipeline = Pipeline.new() }
  scope.opset = opset_of(model)
  graph.load_initializers(scope, body)
  add_inputs(scope, body.inputs, request)
  graph.convert(scope, body)
  for _, info in ipairs(body.outputs) do
    scope.refusals:try("output", info.name or "", add_output, scope, info)
  end
  scope.refusals:raise()
  return scope.pipeline:render(request.name)
end

---@param request {path: string, name: string, shapes: string[], constants: string[]}
---@return boolean ok
---@return string text The pipeline, or why there is none.
---@return string? header The start of the safetensors file.
---@return onnx.Array[]? arrays The rest of it.
return function(request) return pcall(convert, request) end
