-- `tensor`: up to five axes, read and written as slices of four channels in any storage.

local code = require("lang.code")
local common = require("objects.common")
local link = require("objects.tensor.link")
local memory = require("lang.memory")
local native = require("native")
local objects = require("objects")
local sampling = require("objects.sampling")
local shape = require("objects.shape")
local storages = require("objects.storages")
local types = require("lang.types")

local spatial = { x = true, y = true, z = true }

---@param self kiln.Object
---@return kiln.Position
local function position(self) return shape.forms[self.axes].at end

---@param self kiln.Object
---@param first? string A parameter before the coordinates.
---@param real? boolean Spatial coordinates are floats.
---@return string[]
local function coordinates(self, first, real)
  local params = { first }
  for _, name in ipairs(shape.forms[self.axes].names) do
    params[#params + 1] = (real and spatial[name] and "float " or "int ") .. name
  end
  return params
end

---@param self kiln.Object
---@return string[]
local function whole_coordinates(self) return coordinates(self) end

---@param self kiln.Object
---@return string[]
local function real_coordinates(self) return coordinates(self, nil, true) end

---A call of Read, with some coordinates replaced.
---@param self kiln.Object
---@param T kiln.Type
---@param replaced table<string, string>
---@return string
local function read_at(self, T, replaced)
  local arguments = {}
  for i, name in ipairs(shape.forms[self.axes].names) do
    arguments[i] = replaced[name] or name
  end
  return objects.select(self.name, "Read", T ~= self.compute and T.name or nil, arguments)
end

---@param self kiln.Object
---@return string[] Those of x, y and z that its `axes` has.
local function spatial_axes(self)
  return self.axes == "bdhwc" and { "x", "y", "z" } or { "x", "y" }
end

---@param self kiln.Object
---@param T kiln.Type
---@return string
local function read_bilinear(self, T)
  return sampling.bilinear(
    spatial_axes(self),
    function(axis) return shape.size(self, axis) end,
    function(corner) return read_at(self, types.all.float, corner) end,
    T
  )
end

---Runs linked code on `given`, or takes it as it is, then stores it.
---@param self kiln.Object
---@param at kiln.Position
---@param T kiln.Type
---@return string
local function write(self, at, T)
  if not self.linked then return storages.of(self).write(self, at, T) end
  local linked = ("%s value = %s;"):format(self.final:vector(4), link.apply(self, "given", T, at))
  return linked .. "\n" .. storages.of(self).write(self, at, self.final)
end

---@param self kiln.Object
---@param declared string|kiln.Type
---@return string
local function value_param(self, declared)
  return declared .. (self.linked and " given" or " value")
end

---@param self kiln.Object
---@return boolean
local function is_linear(self) return self.storage == "buffer" or self.storage == "image_buffer" end

objects.define("tensor", {
  host = "tensor",
  slot = storages.slot,
  declare = storages.declare,
  selectors = {
    Width = common.size("width"),
    Height = common.size("height"),
    Depth = common.size("depth"),
    Channels = common.size("channels"),
    Slices = common.size("slices"),
    Batch = common.size("batch"),
    SliceStride = {
      inline = function(self)
        return code.uniform(
          ("%s.width * %s.height"):format(self.name, self.name),
          self.name .. "_slice_stride"
        )
      end,
    },
    GetAddress = {
      params = whole_coordinates,
      returns = function() return "int" end,
      body = function(self) return "return " .. shape.address(self, position(self)) .. ";" end,
    },
    Read = {
      params = whole_coordinates,
      reads = true,
      returns = common.vector4,
      body = function(self, T) return storages.of(self).read(self, position(self), T) end,
    },
    ReadOrZero = {
      params = whole_coordinates,
      reads = true,
      returns = common.vector4,
      body = function(self, T)
        local storage, at = storages.of(self), position(self)
        return storage.read_or_zero and storage.read_or_zero(self, at, T)
          or ("if (%s) return 0;\n%s"):format(
            shape.outside(self, at, "xyzsb"),
            storage.read(self, at, T)
          )
      end,
    },
    ReadNearest = {
      params = real_coordinates,
      reads = true,
      returns = common.vector4,
      body = function(self, T)
        local nearest = {}
        for _, axis in ipairs(spatial_axes(self)) do
          nearest[axis] = sampling.clamped("floor(" .. axis .. ")", shape.size(self, axis))
        end
        return "return " .. read_at(self, T, nearest) .. ";"
      end,
    },
    ReadBilinear = {
      params = real_coordinates,
      reads = true,
      returns = common.vector4,
      body = read_bilinear,
    },
    ReadPerChannel = {
      params = whole_coordinates,
      reads = true,
      returns = function(_, T) return T end,
      body = function(self, T)
        local element = storages.of(self).element
        if element then
          return "return " .. memory.load(self, element(self, position(self)), T, 1) .. ";"
        end
        local slice = read_at(self, T, { s = "s >> 2" })
        return ("const %s slice = %s;\nreturn %s;"):format(
          T:vector(4),
          slice,
          shape.pick("slice", "s")
        )
      end,
    },
    ReadLinear = {
      params = { "int address" },
      reads = true,
      returns = common.vector4,
      body = function(self, T)
        local read = storages.of(self).read
        if is_linear(self) then
          return read(self, { x = "address", y = "0", z = "0", s = "0", b = "0" }, T)
        end
        return shape.from_address(self) .. "\n" .. read(self, shape.forms.bdhwc.at, T)
      end,
    },
    Write = {
      params = function(self, T) return coordinates(self, value_param(self, T:vector(4))) end,
      writes = true,
      body = function(self, T) return write(self, position(self), T) end,
    },
    WriteLinear = {
      params = function(self, T) return { value_param(self, T:vector(4)), "int address" } end,
      writes = true,
      body = function(self, T)
        -- The position is needed only for linked code and padding lanes; else it compiles away.
        return shape.from_address(self) .. "\n" .. write(self, shape.forms.bdhwc.at, T)
      end,
    },
    WritePerChannel = {
      params = function(self, T) return coordinates(self, T .. " value") end,
      writes = true,
      body = function(self, T)
        local element, at = storages.of(self).element, position(self)
        if not element then
          error(
            ("'WritePerChannel' needs dense storage, but %s is in %s"):format(
              self.name,
              self.storage
            )
          )
        end
        if not self.linked then
          return memory.store(self, "value", element(self, at), T, 1) .. ";"
        end
        local value = link.apply_to_element(self, "value", T, at)
        return memory.store(self, value, element(self, at), self.final, 1) .. ";"
      end,
    },
    Linking = {
      params = function(self) return coordinates(self, "T variable") end,
      typed = true,
      ---@param T {scalar: kiln.Type, lanes: integer?}
      inline = function(self, T, variable, ...)
        self.linking = true
        if self.linked then
          -- A float variable holds the result as well for a half as for a float.
          self.retyped = self.stored ~= self.element
          local real = self.stored.float and self.element.float and T.scalar == types.all.float
          if self.retyped and not real then native.skip("it stores its output's own type", true) end
          local helper =
            link.in_place(self, T.scalar, T.lanes, table.concat(coordinates(self), ", "))
          local form = "%s(KILN_ARGS, (%s *)&%s, %s, %s)"
          local lanes = T.lanes or ("vec_step(%s)"):format(variable:gsub("!`", "`"))
          return form:format(helper, T.scalar, variable, lanes, table.concat({ ... }, ", "))
        end
        local effects = { "(void)0" }
        for _, argument in ipairs({ variable, ... }) do
          if argument:find("!`", 1, true) then effects[#effects + 1] = "(void)" .. argument end
        end
        return "(" .. table.concat(effects, ", ") .. ")"
      end,
    },
  },
})
for _, selector in pairs(objects.types.tensor.selectors) do
  selector.any_strides = true
end
common.add_to("tensor", true)
