-- Object types and their selectors: the registry, and the calls that a kernel makes.

local code = require("lang.code")
local native = require("native")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

---An argument or scratch object, as one kernel sees it.
---@class kiln.Object
---@field name string
---@field kind string Its `type` in the spec, or "scalar" or "ints".
---@field handle string The kernel parameter's name.
---@field access string
---@field storage string
---@field axes string
---@field lanes integer Of a buffer's vector type, or of a scalar that is a vector.
---@field array boolean A scalar of the type `floats`.
---@field element kiln.Type What the op stores.
---@field stored kiln.Type What memory holds, which linked code may change.
---@field compute kiln.Type
---@field final kiln.Type What the result of linked code is held in.
---@field quantised? string
---@field keys table Its declaration, as written.
---@field const boolean
---@field readable boolean
---@field writable boolean
---@field scratch boolean
---@field filled boolean An earlier step wrote it.
---@field linked boolean
---@field of_link boolean It belongs to a linked op, and not to the kernel's own.
---@field calls table<string, {helper: string, count: integer}> Selectors defined so far.
---@field read? boolean By this kernel so far.
---@field written? boolean
---@field exposed? boolean The kernel may address it by itself.
---@field raw? boolean It may be stored to past linked code,
---@field linking? boolean unless the kernel runs that code itself.
---@field retyped? boolean That code turns halves to floats or the reverse, which cannot be if
---@field keeps_type? boolean it is stored to in any way but `Store<float>`.

---@class kiln.Selector
---@field params? string[]|fun(self: kiln.Object, T: kiln.Type): string[]
---@field reads? boolean
---@field writes? boolean
---@field any_strides? boolean It is right however a tensor lies in memory.
---@field typed? boolean `<T>` may be a vector. `T` then has `scalar` and `lanes`.
---@field returns? fun(self: kiln.Object, T: kiln.Type): string|kiln.Type Left out: void.
---@field body? fun(self: kiln.Object, T: kiln.Type): string
---@field inline? fun(self: kiln.Object, T: kiln.Type, ...: string): string

---@class kiln.ObjectType
---@field extends? string
---@field host? "buffer"|"tensor"|"texture"|"custom" What the caller passes.
---@field storage? string Fixed, whatever the op's is.
---@field keys? string[] What its declaration may have, besides those of its host.
---@field encoding? string As that key of an argument.
---@field channel_multiple? integer What an input's last axis must be a multiple of.
---@field slot? fun(self: kiln.Object): string The kind of kernel parameter.
---@field declare? fun(self: kiln.Object): string The parameter.
---@field bare? boolean `args.NAME` is the parameter itself.
---@field selectors? table<string, kiln.Selector>

---@type table<string, kiln.ObjectType>
M.types = {}

---@param name string
---@return kiln.ObjectType
local function type_named(name)
  return M.types[name] or error(("unknown object type '%s'"):format(name))
end

---@param name string
---@param definition kiln.ObjectType
function M.define(name, definition)
  if M.types[name] or types.all[name] then error(("the type '%s' exists already"):format(name)) end
  definition.selectors = definition.selectors or {}
  if definition.extends then
    local base = type_named(definition.extends)
    local own = definition.keys or {}
    definition.keys = table.move(own, 1, #own, #base.keys + 1, { table.unpack(base.keys) })
    setmetatable(definition, { __index = base })
    setmetatable(definition.selectors, { __index = base.selectors })
  end
  if not (definition.host and definition.slot and definition.declare) then
    error(("the type '%s' needs 'extends', or else 'host', 'slot' and 'declare'"):format(name))
  end
  definition.keys = definition.keys or {}
  M.types[name] = definition
end

---@param type_name string
---@param name string
---@param selector kiln.Selector
function M.selector(type_name, name, selector)
  if (selector.body == nil) == (selector.inline == nil) then
    error(("the selector '%s' needs exactly one of 'body' and 'inline'"):format(name))
  end
  type_named(type_name).selectors[name] = selector
end

local made = {} ---@type table<string, kiln.Object>
local links ---@type table?

function M.begin_kernel()
  made, links = {}, nil
end

---The ops linked into this kernel.
---@return table
function M.links()
  links = links or native.links()
  return links
end

---@param name string
---@return kiln.Object?
function M.find(name)
  if made[name] then return made[name] end
  local self = native.value(name)
  if not self then return nil end
  self.handle, self.calls = "args_" .. name, {}
  self.access = self.writable and (self.readable and "read_write" or "write") or "read"
  if self.element then
    self.stored = types.all[self.element]
    local produced = self.linked and not M.links().elementwise
    local own = produced and M.links() or self
    self.element = types.all[own.element]
    if produced or self.of_link then
      self.final = target.as_linked(target.compute, self.stored, self.governed)
    else
      self.final = target.compute(self.stored, self.governed)
    end
    self.compute = produced and target.compute(self.element, own.governed) or self.final
  end
  made[name] = self
  return self
end

---@param name string
---@return kiln.Object
function M.get(name) return M.find(name) or error(("unknown argument '%s'"):format(name)) end

---@param type_name string
---@return string[]
local function selector_names(type_name)
  local definition = M.types[type_name]
  local names = rawget(definition, "extends") and selector_names(definition.extends) or {}
  for name in pairs(definition.selectors) do
    names[#names + 1] = name
  end
  return names
end

---@param self kiln.Object
---@param name string
---@param selector kiln.Selector
---@param written? string The name between `<` and `>`.
---@return kiln.Type T, integer? lanes
local function type_argument(self, name, selector, written)
  if not written then return self.compute end
  if not (selector.typed or selector.reads or selector.writes) then
    error(("'%s' takes no <type>"):format(name))
  end
  local scalar, width = written:match("^(%a+)(%d*)$")
  local T, lanes = scalar == "FLT" and target.flt() or types.all[scalar], tonumber(width)
  if not T or (lanes and not (" 2 3 4 8 16 "):find(" " .. width .. " ")) then
    error(("unknown type '%s'; expected one such as float, int or FLT"):format(written))
  end
  if T == types.all.half and not target.has_half() then
    error("'half' values need the precision f16, or 'needs: [fp16]'")
  end
  return target.compute(T), math.tointeger(lanes)
end

---Notes the use, and refuses what the declaration forbids.
---@param self kiln.Object
---@param name string
---@param selector kiln.Selector
local function check_access(self, name, selector)
  if selector.writes and not self.writable then
    error(
      ("'%s' writes, but %s is read-only; give it 'access: write' or 'read_write'"):format(
        name,
        self.name
      )
    )
  end
  if selector.reads and not (self.readable or self.filled) then
    error(
      ("'%s' reads, but %s is write-only; give it 'access: read_write'"):format(name, self.name)
    )
  end
  if selector.reads and self.linked then native.skip("it reads its output back", true) end
  if not (selector.any_strides or self.exposed) then
    self.exposed = true
    native.expose(self.name)
  end
  self.read = self.read or selector.reads
  self.written = self.written or selector.writes
end

---@param self kiln.Object
---@param name string
---@param selector kiln.Selector
---@param T kiln.Type
---@param arguments string[]
---@return string
local function call_inline(self, name, selector, T, arguments)
  -- A marker ends in ".`" for a single token, and in "!`" if it may have side effects.
  local wrapped = {}
  for i, marker in ipairs(arguments) do
    wrapped[i] = marker:sub(-2) == ".`" and marker or "(" .. marker .. ")"
  end
  local result = tostring(selector.inline(self, T, table.unpack(wrapped)))
  for i, marker in ipairs(arguments) do
    if marker:sub(-2) == "!`" and select(2, result:gsub(marker, "")) > 1 then
      error(("'%s' would evaluate its argument %d twice; define it with a 'body'"):format(name, i))
    end
  end
  return result
end

---@param helper string
---@param arguments string[]
---@return string
local function call_text(helper, arguments)
  return helper
    .. (#arguments > 0 and "(KILN_ARGS, " or "(KILN_ARGS")
    .. table.concat(arguments, ", ")
    .. ")"
end

---The code for `args.object.name<written>(arguments...)`.
---@param object string
---@param name string
---@param written? string
---@param arguments string[]
---@return string
function M.select(object, name, written, arguments)
  local self = M.get(object)
  local key = written and name .. "<" .. written or name
  local known = self.calls[key]
  if known and known.count == #arguments then return call_text(known.helper, arguments) end

  local selector = M.types[self.kind].selectors[name]
  if not selector then
    local hint = native.hint(name, selector_names(self.kind))
    error(("a %s has no selector '%s'%s"):format(self.kind, name, hint))
  end
  local T, lanes = type_argument(self, name, selector, written)
  if selector.typed then T = setmetatable({ lanes = lanes, scalar = T }, { __index = T }) end

  local params = selector.params or {}
  if type(params) == "function" then params = params(self, T) end
  if #params ~= #arguments then
    local names = table.concat(params, ", "):gsub("[%w_]+ ", "")
    local form = "'%s' of %s takes %d argument%s (%s), not %d"
    error(form:format(name, object, #params, #params == 1 and "" or "s", names, #arguments))
  end
  check_access(self, name, selector)
  if selector.inline then return call_inline(self, name, selector, T, arguments) end

  local helper = ("kiln_%s_%s%s"):format(object, name, T ~= self.compute and "_" .. T.name or "")
  local declared = table.concat({ "KILN_PARAMS", table.unpack(params) }, ", ")
  code.helper(
    helper,
    selector.returns and selector.returns(self, T) or "void",
    declared,
    function() return selector.body(self, T) end
  )
  self.calls[key] = { helper = helper, count = #arguments }
  return call_text(helper, arguments)
end

return M
