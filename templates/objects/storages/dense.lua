-- The caller's own buffer, with an offset and any strides.

local code = require("lang.code")
local memory = require("lang.memory")
local native = require("native")

local axes = { { "x", -2 }, { "y", -3 }, { "z", -4 }, { "b", -5 } }

---@param self kiln.Object
---@param at kiln.Position
---@param channel string
---@param strides string Which property gives them.
---@return string pointer, string channel_stride
local function locate(self, at, channel, strides)
  local terms = {}
  for _, axis in ipairs(axes) do
    local name, number = axis[1], axis[2]
    local is_single = ("%s.shape[%d] == 1"):format(self.name, number)
    if at[name] ~= "0" and native.known(0, is_single) ~= 1 then
      local stride = code.property(self, ("%s[%d]"):format(strides, number), "stride_" .. name)
      terms[#terms + 1] = code.times(at[name], stride)
    end
  end
  local stride = code.property(self, strides .. "[-1]", "stride_c")
  terms[#terms + 1] = code.times(channel, stride)
  -- Summed as ints first, which is cheaper than adding each to a 64-bit pointer.
  local index = code.sum(table.unpack(terms))
  return memory.pointer(self, index:find("+", 1, true) and "(" .. index .. ")" or index), stride
end

---Does `whole` where slices are aligned vectors, and `ragged` where they may not be.
---@param self kiln.Object
---@param whole string One statement that leaves the function.
---@param left string
---@param ragged fun(): string
---@return string
local function by_alignment(self, whole, left, ragged)
  local aligned = code.property(self, "aligned")
  if aligned == "1" then return whole end
  return code.lines(
    aligned ~= "0" and ("if (%s) %s"):format(aligned, whole),
    "const int left = " .. left .. ";",
    ragged()
  )
end

---@param self kiln.Object
---@param at kiln.Position
---@return string
local function lanes_left(self, at)
  return ("%s - 4 * %s"):format(code.property(self, "shape[-1]", "channels"), at.s)
end

---@param self kiln.Object
---@param at kiln.Position
---@param T kiln.Type
---@param strides string
---@param left string
---@return string
local function read(self, at, T, strides, left)
  local pointer, stride = locate(self, at, "4 * " .. at.s, strides)
  local whole = "return " .. memory.load(self, "p", T, 4, true) .. ";"
  return memory.declare_pointer(self, pointer)
    .. "\n"
    .. by_alignment(
      self,
      whole,
      left,
      function() return "return " .. memory.gather(self, stride, T) .. ";" end
    )
end

---@type kiln.Storage
return {
  widest = 64,
  slot = function() return "buffer" end,
  declare = memory.declare,
  read = function(self, at, T) return read(self, at, T, "strides", lanes_left(self, at)) end,
  read_broadcast = function(self, at, T)
    local channels = code.property(self, "shape[-1]", "channels")
    return read(
      self,
      at,
      T,
      "broadcast_strides",
      ("%s == 1 ? 4 : %s"):format(channels, lanes_left(self, at))
    )
  end,
  write = function(self, at, T)
    local pointer, stride = locate(self, at, "4 * " .. at.s, "strides")
    local whole = "{ " .. memory.store(self, "value", "p", T, 4, true) .. "; return; }"
    return memory.declare_pointer(self, pointer, true)
      .. "\n"
      .. by_alignment(
        self,
        whole,
        lanes_left(self, at),
        function() return memory.scatter(self, stride, T) end
      )
  end,
  element = function(self, at) return (locate(self, at, at.s, "strides")) end,
}
