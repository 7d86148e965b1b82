-- `buffer`: an array of scalars or vectors. `custom`: memory of a type that the spec declares.

local code = require("lang.code")
local common = require("objects.common")
local memory = require("lang.memory")
local objects = require("objects")

---@param self kiln.Object
---@param index string
---@return string
local function pointer(self, index)
  return memory.pointer(self, code.times(index, tostring(self.lanes)))
end

objects.define("buffer", {
  host = "buffer",
  storage = "dense",
  keys = { "space", "attributes" },
  slot = function() return "buffer" end,
  declare = memory.declare,
  selectors = {
    Length = common.size("length"),
    Read = {
      params = { "int i" },
      reads = true,
      inline = function(self, T, i)
        return "(" .. memory.load(self, pointer(self, i), T, self.lanes, true) .. ")"
      end,
    },
    Write = {
      params = { "T value", "int i" },
      writes = true,
      inline = function(self, T, value, i)
        value = ("(%s)%s"):format(T:vector(self.lanes), value)
        return "(" .. memory.store(self, value, pointer(self, i), T, self.lanes, true) .. ")"
      end,
    },
  },
})
common.add_to("buffer", true)

objects.define("custom", {
  host = "custom",
  keys = { "declare", "attributes" },
  bare = true,
  slot = function() return "custom" end,
  declare = function(self)
    local declared = self.keys.declare
      or error(
        ("'%s' needs 'declare', its type in OpenCL C, such as \"__global my_type *\""):format(
          self.name
        )
      )
    return declared .. (declared:sub(-1) == "*" and "" or " ") .. self.handle
  end,
  selectors = { GetHandle = { inline = function(self) return "args." .. self.name end } },
})
