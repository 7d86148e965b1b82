-- The functions that the generator's passes call. All of OpenCL C's spelling is behind them.

local code = require("lang.code")
local environment = require("lang.environment")
local frame = require("targets.opencl.frame")
local link = require("objects.tensor.link")
local matrices = require("targets.opencl.matrices")
local native = require("native")
local objects = require("objects")
local scalars = require("lang.scalars")
local storages = require("objects.storages")
local target = require("lang.target")
local types = require("lang.types")

for _, name in ipairs({ "blocks", "buffer", "linear", "tensor", "texture" }) do
  require("objects." .. name)
end

local M = {
  select = objects.select,
  policy_reads = target.reads,
  read_again = target.read_again,
  agrees = target.agrees,
}

local guarded = true
local used = {} ---@type table<string, boolean>
local kernel_params = {}

---Identifiers that mean something to Kiln. Each function gives what the word becomes.
---@type table<string, fun(word: string): string>
local words = {}
for _, lanes in ipairs({ "", "2", "3", "4", "8", "16" }) do
  words["FLT" .. lanes] = function() return target.flt() .. lanes end
  words["TO_FLT" .. lanes] = function() return "convert_" .. target.flt() .. lanes end
end
for _, macro in ipairs({ "KILN_INLINE", "KILN_PARAMS", "KILN_ARGS" }) do
  words[macro] = function(word)
    used[word] = true
    return word
  end
end
for _, word in ipairs(matrices.words) do
  words[word] = function() return matrices.use(word, kernel_params, guarded) end
end

---What the loader and the passes need to know.
---@param class_names string[]
---@return table[]
function M.catalog(class_names)
  local entries = {}
  ---@param is string
  ---@param name string
  ---@param entry table
  local function add(is, name, entry)
    entry.is, entry.name = is, name
    entries[#entries + 1] = entry
  end
  for name, object in pairs(objects.types) do
    add("object", name, {
      host = object.host,
      storage = object.storage,
      keys = table.concat(object.keys, " "),
      encoding = object.encoding,
      channel_multiple = object.channel_multiple,
    })
  end
  for name, quantised in pairs(types.quantised) do
    add("quantised", name, quantised)
  end
  for _, name in ipairs(class_names) do
    local class = require("classes." .. name)
    local generated = { "dense", class.storage, table.unpack(class.extra_storages) }
    add("class", name, {
      storages = generated,
      inner_storages = { "dense", class.storage },
      precisions = class.precisions,
      quirks = class.quirks,
      devices = class.devices or {},
    })
  end
  for name, storage in pairs(storages.all) do
    local held = {}
    for type_name, element in pairs(types.all) do
      if element.bits <= storage.widest and not types.quantised[type_name] then
        held[#held + 1] = type_name
      end
    end
    add("storage", name, { types = held })
  end
  for word in pairs(words) do
    add("word", word, {})
  end
  return entries
end

---@param is_guarded boolean
function M.begin_kernel(is_guarded)
  guarded, used = is_guarded, {}
  code.begin_kernel()
  objects.begin_kernel()
end

---@param class? string
---@param precision? string
---@param storage string
function M.begin_variant(class, precision, storage)
  target.begin(class, precision, storage)
  M.begin_kernel(true)
end

---@param index integer Of the link whose names expressions use, or 0.
---@param params table
---@return table
function M.environment(index, params)
  if index == 0 then kernel_params = params end
  return environment.new(index, params, objects.get)
end

---@param word string
---@return string
function M.word(word) return words[word](word) end

---The code for `args.name` with no selector.
---@param index integer Of the link whose code this is, or 0.
---@param name string
---@return string
function M.value(index, name)
  local self ---@type kiln.Object?
  if index == 0 then
    self = objects.find(name)
  else
    local argument = link.argument(objects.links()[index], name)
    if argument and argument.operand then return "kiln_operand_" .. name end
    self = argument and objects.get(argument.value)
  end
  if not self then return types.literal(native.uniform(index, name)) end
  if self.kind == "scalar" then return scalars.value(self) end
  if self.kind == "ints" then
    error(
      ("'%s' is a list; name an item with 'let', or write ${uniform(\"%s[0]\")}"):format(name, name)
    )
  end
  if not objects.types[self.kind].bare then
    local other = index > 0 and self.kind == "tensor" and ", or 'broadcast: true'" or ""
    error(("'%s' is a %s, so it needs a selector such as Read%s"):format(name, self.kind, other))
  end
  self.read, self.written = self.readable, self.writable
  return self.handle
end

---The code for `args.name[index]`, of a vector.
---@param name string
---@param index string
---@param written string The index as text.
---@return string
function M.item(name, index, written) return scalars.item(objects.get(name), index, written) end

---@param axes kiln.GridAxis[]
---@return string
function M.grid(axes) return frame.grid(axes, guarded) end

---@param name string An object that the kernel uses.
---@return string slot, boolean? read, boolean? written
function M.parameter(name)
  local self = objects.get(name)
  -- Write runs linked code itself, so Linking goes with a store through a pointer, and only that.
  if self.linked and self.raw ~= self.linking then
    native.skip("linked code would not run exactly once", true)
  end
  if self.retyped and (self.keeps_type or self.read) then
    native.skip("it stores its output's own type", true)
  end
  return objects.types[self.kind].slot(self), self.read, self.written
end

---@param parameters kiln.Parameter[]
---@param name string
---@param definitions string
---@param body string
---@param attributes? string
---@param ... integer The work-group's sizes: zero where one is not known.
---@return string
function M.assemble(parameters, name, definitions, body, attributes, ...)
  return frame.assemble({
    name = name,
    parameters = parameters,
    definitions = definitions,
    body = body,
    attributes = attributes,
    workgroup = not guarded and math.min(...) > 0 and { ... } or nil,
    words = used,
  })
end

return M
