-- The importer's entry: a model file in, the text of a pipeline and its weights out.
local Array = require("onnx.array")
local Dims = require("onnx.dims")
local Functions = require("onnx.functions")
local Pipeline = require("onnx.pipeline")
local Refusals = require("common.refusals")
local Size = require("onnx.size")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local graph = require("onnx.graph")
local list = require("onnx.list")
local native = require("onnx.native")
local proto = require("onnx.proto")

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
    local known = Refusals.some(inputs, ", ")
    check(name, "%s %s names no input; the inputs are %s", option, text, known)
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
  if converted:is_float() then
    local largest = value.array:extent()
    local rounded = Value.filled(type, {}, largest):number()
    check(rounded < math.huge, "%s holds %s, which is too large for a %s", path, largest, type)
    return converted
  end
  local before, after = value.array:reader(), converted.array:reader()
  -- Lua's integers are signed, so an ulong above the longs reads as negative.
  local function exact(n, of) return of == "ulong" and n < 0 and n + 2 ^ 64 or n end
  for i = 0, value.count - 1 do
    local given = exact(before(i), value.type)
    check(given == exact(after(i), type), "%s holds %s, which is no %s", path, given, type)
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
    if size ~= "?" and not math.type(size) then symbols[size] = symbols[size] or shape[i] end
  end
  return shape or {}
end

---@param symbols table<string, integer|false> False: an earlier refusal has asked for its size.
---@return integer[]
local function declared_shape(name, declared, symbols, varying, dims)
  local function fixing(sizes) return Refusals.option("--shape", name .. "=" .. sizes) end
  if not declared then
    error({ reason = "the shape is not declared", options = { fixing("SIZExSIZEx...") } })
  end
  local dynamic, ranges, hints = false, {}, {}
  local shape = list.map(declared, function(size, axis)
    local known = type(size) == "number" and size or varying[axis] or symbols[size]
    hints[axis] = known and Size.most(known)
    if known then return known end
    local plain = #size <= 20 and size:match("^%a[%w_]*$")
    if size == "?" or symbols[size] == nil and not dims:follows(size) then
      local target = plain or ("%s:%d"):format(name, axis - 1)
      table.insert(ranges, Refusals.option("--dim", target .. "=MIN..MAX"))
    end
    dynamic, symbols[size], hints[axis] = true, false, plain and size:upper() or "SIZE"
    return size
  end)
  if not dynamic then return shape end
  local options = { ranges[1] and fixing(table.concat(hints, "x")) }
  error({ reason = "the shape is dynamic", options = options, others = ranges })
end

---@param shape? integer[] What `--shape` gives. `--dim` counts for more.
local function make_input(scope, info, shape, symbols, dims)
  local type, declared = proto.declared(info)
  local varying = dims:of(info.name, declared or list.make(#(shape or {}), "?"))
  shape = shape and list.map(shape, function(size, axis) return varying[axis] or size end)
    or declared_shape(info.name, declared, symbols, varying, dims)
  check(type, "it has no type")
  local tensor = Tensor.new({ type = type, shape = shape, input = info.name, varies = true })
  local value = Value.stored(tensor, shape)
  scope.pipeline:add_input(info.name, tensor)
  return value
end

---@param shapes table<string, string> What `--shape` gives.
---@return onnx.Dims
local function read_dims(texts, body, shapes, symbols)
  local declared = {}
  for _, info in ipairs(body.inputs) do
    local ok, _, shape = pcall(proto.declared, info)
    local given = shapes[info.name] and list.words((shapes[info.name]:gsub("x", " ")))
    declared[info.name] = ok and shape or given and list.make(#given, "?") or false
  end
  local ports = list.join(body.inputs, body.outputs)
  local names = list.map(ports, function(info) return info.name or "" end)
  return Dims.read(texts, declared, names, symbols)
end

local function add_inputs(scope, body, request)
  local inputs = body.inputs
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
  local dims = read_dims(request.dims, body, shapes, symbols)
  for i, name in ipairs(names) do
    if scope.values[name] == nil then
      scope.values[name] =
        scope.refusals:try("input", name, make_input, scope, inputs[i], fixed[name], symbols, dims)
    end
  end
  scope.dims, scope.pipeline.dims = dims, dims.list
  local made = list.pick(scope.values, names)
  if list.all(made, function(value) return value end) then
    dims:check_read(list.map(made, function(value) return value.shape or {} end))
  end
end

local function add_output(scope, info)
  local value = graph.lookup(scope, info.name or "")
  if not value then return end
  check(value.shape, "the type %s is not supported", value.type)
  local type, declared = proto.declared(info)
  check((type or value.type) == value.type, "it is %s, but the model declares %s", value.type, type)
  local padded = value.tensor and value.tensor.filled_rows
  check_shape(value.shape, not padded and declared, "it has the shape")
  scope.pipeline:add_output(info.name, value:laid())
end

local function convert(request)
  local model = native.load_message("Model", request.path)
  local body = check(model.graph, "the file has no graph: it is truncated, or no ONNX model")
  check(#model.opsets > 0, "the file names no opset: it is truncated, or no ONNX model")
  check(#body.outputs > 0, "the graph has no output")
  local scope = { values = {}, depth = 0, refusals = Refusals.new(), pipeline = Pipeline.new() }
  scope.makers, scope.functions = {}, Functions.new(model)
  body = scope.functions:inline(body)
  graph.load_initializers(scope, body)
  add_inputs(scope, body, request)
  graph.convert(scope, body)
  for _, info in ipairs(body.outputs) do
    scope.refusals:try("output", info.name or "", add_output, scope, info)
  end
  scope.refusals:raise()
  return scope.pipeline:render(request.name, request.f32_steps)
end

---@class onnx.Request
---@field path string
---@field name string
---@field shapes string[]
---@field dims string[]
---@field constants string[]
---@field f32_steps string[]

---@param request onnx.Request
---@return boolean ok
---@return string text The pipeline, or why there is none.
---@return string? header The start of the safetensors file.
---@return onnx.Array[]? arrays The rest of it.
return function(request) return pcall(convert, request) end
