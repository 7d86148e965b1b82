-- Arrays of numbers that are known at import. Storage and element loops are in C.
local list = require("onnx.list")
local native = require("onnx.native")

---@class onnx.Array
---@field type string
---@field shape integer[]
---@field strides integer[]
---@field offset integer
---@field data userdata
local Array = {}
Array.__index = Array

---@param data? userdata Row-major elements. Zeros if left out.
---@return onnx.Array
function Array.new(type, shape, data)
  local array = { type = type, shape = shape, strides = list.strides(shape), offset = 0 }
  array.data = data or native.allocate(type, list.count(shape))
  return setmetatable(array, Array)
end

---@param element fun(index: integer): number Called with each row-major index, from 0.
---@return onnx.Array
function Array.generate(type, shape, element)
  local array = Array.new(type, shape)
  native.fill(array.data, element)
  return array
end

---@return onnx.Array
function Array.of(type, shape, numbers)
  return Array.generate(type, shape, function(index) return numbers[index + 1] end)
end

---@return onnx.Array # The same memory, seen another way.
function Array:view(shape, strides, offset)
  local view = { type = self.type, shape = shape, strides = strides, data = self.data }
  view.offset = self.offset + (offset or 0)
  return setmetatable(view, Array)
end

---@return onnx.Array # A row-major copy, perhaps of another type.
function Array:copy(type)
  local copy = Array.new(type or self.type, self.shape)
  native.assign(copy, self)
  return copy
end

---@return onnx.Array # Row-major, and copied only if need be.
function Array:packed()
  local strides = list.strides(self.shape)
  local packed = list.all(
    self.shape,
    function(size, i) return size == 1 or self.strides[i] == strides[i] end
  )
  return packed and self or self:copy()
end

---@return fun(index: integer): number # Gives the element at a row-major index, from 0.
function Array:reader() return native.reader(self) end

---@param other onnx.Array Of the same type and number of elements.
---@return boolean # Whether both have the same bits in row-major order.
function Array:equals(other) return native.equal(self, other) end

---@return number largest Of the magnitudes that are finite and not zero; 0 if there is none.
---@return number least
function Array:extent()
  -- Each stored element once, in the order of memory.
  local axes = list.filter(
    list.range(1, #self.shape),
    function(axis) return self.strides[axis] ~= 0 or self.shape[axis] == 0 end
  )
  table.sort(axes, function(a, b) return self.strides[a] > self.strides[b] end)
  return native.extent(self:transpose(axes))
end

---@return onnx.Array
function Array:reshape(shape)
  if list.equal(shape, self.shape) then return self end
  return self:packed():view(shape, list.strides(shape))
end

---@return onnx.Array
function Array:transpose(order)
  return self:view(list.pick(self.shape, order), list.pick(self.strides, order))
end

---@return onnx.Array
function Array:expand(shape)
  local sizes, strides = list.raised(self.shape, #shape), list.raised(self.strides, #shape)
  return self:view(
    shape,
    list.map(sizes, function(size, i) return size == 1 and 0 or strides[i] end)
  )
end

---@return onnx.Array
function Array:slice(axis, start, size, step)
  local stride = self.strides[axis]
  local strides = list.with(self.strides, axis, stride * (step or 1))
  return self:view(list.with(self.shape, axis, size), strides, start * stride)
end

---@param factors onnx.Array Broadcast to this array's shape.
---@return onnx.Array # Of floats.
function Array:scaled(factors)
  local result = self:copy("float")
  native.multiply(result, factors:copy("float"):expand(self.shape))
  return result
end

---@param parts onnx.Array[]
---@return onnx.Array
function Array.concat(parts, axis, shape)
  local result, start = Array.new(parts[1].type, shape), 0
  for _, part in ipairs(parts) do
    native.assign(result:slice(axis, start, part.shape[axis]), part)
    start = start + part.shape[axis]
  end
  return result
end

---@param indices integer[] From 0.
---@return onnx.Array
function Array:take(axis, indices)
  local result = Array.new(self.type, list.with(self.shape, axis, #indices))
  for i, index in ipairs(indices) do
    native.assign(result:slice(axis, i - 1, 1), self:slice(axis, index, 1))
  end
  return result
end

return Array
