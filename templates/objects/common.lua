-- Selectors that several object types share.

local code = require("lang.code")
local memory = require("lang.memory")
local objects = require("objects")
local types = require("lang.types")

local M = {}

---@param property string
---@return kiln.Selector
function M.size(property)
  return { any_strides = true, inline = function(self) return code.property(self, property) end }
end

---@param _ kiln.Object
---@param T kiln.Type
---@return string
function M.vector4(_, T) return T:vector(4) end

---Kiln cannot see what is done through a pointer or a handle, so it goes by the declaration.
---Scratch is written by the first step that takes it, and read by the later ones.
---@param self kiln.Object
local function expose(self)
  local reading = self.readable or self.filled
  local writing = self.writable and not (self.scratch and self.filled and not self.readable)
  self.read, self.written = self.read or reading, self.written or writing
  self.raw, self.keeps_type = true, true
end

---@param self kiln.Object
---@param name string
function M.need_pointer(self, name)
  if self.storage == "dense" or self.storage == "buffer" then return end
  local form =
    "'%s' needs a pointer, but %s is in %s storage; give the op or the variant 'storages: [dense]'"
  error(form:format(name, self.name, self.storage))
end

---@param name string
---@param writes boolean
---@param aligned boolean
---@return kiln.Selector
local function raw_access(name, writes, aligned)
  return {
    params = writes and { "T value", "int i" } or { "int i" },
    typed = true,
    reads = not writes,
    writes = writes,
    ---@param T {scalar: kiln.Type, lanes: integer?}
    inline = function(self, T, first, second)
      M.need_pointer(self, name)
      local lanes = T.lanes or 1
      if not writes then
        return "("
          .. memory.load(self, memory.pointer(self, first), T.scalar, lanes, aligned)
          .. ")"
      end
      self.raw, self.keeps_type = true, self.keeps_type or T.scalar.name ~= "float"
      local value = ("(%s)%s"):format(T.scalar:vector(lanes), first)
      return "("
        .. memory.store(self, value, memory.pointer(self, second), T.scalar, lanes, aligned)
        .. ")"
    end,
  }
end

---@param self kiln.Object
---@param name string
---@return {zero_point: boolean?, per_channel: boolean?}
local function quantisation(self, name)
  return types.quantised[self.quantised]
    or error(("'%s' is for quantised types, and %s has none"):format(name, self.name))
end

---@type table<string, kiln.Selector>
local any = {
  GetHandle = {
    inline = function(self)
      expose(self)
      return memory.handle(self)
    end,
  },
  Present = M.size("present"),
  Scale = {
    params = function(self)
      return quantisation(self, "Scale").per_channel and { "int channel" } or {}
    end,
    inline = function(self, _, channel)
      return ("args.%s_scale%s"):format(self.name, channel and ".Read(" .. channel .. ")" or "")
    end,
  },
  ZeroPoint = {
    inline = function(self)
      return quantisation(self, "ZeroPoint").zero_point and ("args.%s_zero_point"):format(self.name)
        or "0"
    end,
  },
}

---@type table<string, kiln.Selector>
local pointers = {
  GetPtr = {
    inline = function(self)
      M.need_pointer(self, "GetPtr")
      expose(self)
      if self.lanes == 1 then return "(" .. memory.pointer(self) .. ")" end
      local const = (self.written or memory.space(self) ~= "__global") and "" or "const "
      return ("((%s %s%s *)(%s))"):format(
        memory.space(self),
        const,
        self.stored:vector(self.lanes),
        memory.pointer(self)
      )
    end,
  },
  Load = raw_access("Load", false, false),
  LoadAligned = raw_access("LoadAligned", false, true),
  Store = raw_access("Store", true, false),
  StoreAligned = raw_access("StoreAligned", true, true),
}

---@param type_name string
---@param with_pointers? boolean
function M.add_to(type_name, with_pointers)
  for _, selectors in ipairs({ any, with_pointers and pointers or nil }) do
    for name, selector in pairs(selectors) do
      objects.selector(type_name, name, selector)
    end
  end
end

return M
