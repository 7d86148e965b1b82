-- A value of the ONNX graph: a constant, or a tensor of the pipeline and the way that the value's
-- axes lie in it. Transposes and reshapes only change that description. Elements move when an op
-- needs them in another order, so activations stay channels-last between convolutions.
local Array = require("onnx.array")
local Tensor = require("onnx.tensor")
local check = require("common.check")
local list = require("onnx.list")
local runs = require("onnx.runs")

---@class onnx.Value
---@field type string
---@field shape integer[] As ONNX sees it.
---@field rank integer
---@field count integer
---@field order integer[] The order of axes that is cheapest to get.
---@field array? onnx.Array A constant.
---@field tensor? onnx.Tensor Otherwise, its elements.
---@field axes? onnx.Run[][] Where each axis lies in `tensor`.
---@field elements? onnx.Measure[] Those, where they are known from the shapes.
---@field uniform? onnx.Array Every element, if all are one constant and the shape varies.
---@field label? string A constant's name in the model.
---@field weights? table<string, onnx.Tensor> The forms in which steps use a constant.
---@field origin? onnx.Node The node that computed it.
---@field joins? {axis: integer, parts: onnx.Value[], result: onnx.Value}[] That start with it.
---@field cut? {from: onnx.Value, axis: integer, start: integer} If it is a range of one axis.
---@field readers? integer How many inputs of nodes, and outputs of the graph, need its elements.
---@field affine? onnx.Affine
local Value = { MAX_RANK = 10 } -- On its way from one reshape or transpose to the next.
Value.__index = Value

local MAX_LIST = 1 << 22

local function new(fields)
  fields.rank, fields.count = #fields.shape, list.count(fields.shape)
  check(fields.rank <= Value.MAX_RANK, "rank %d is not supported", fields.rank)
  fields.order = fields.order or list.range(1, fields.rank)
  return setmetatable(fields, Value)
end

---@param array onnx.Array
---@return onnx.Value
function Value.constant(array)
  check(not list.varies(array.shape), "it needs fixed sizes")
  return new({ type = array.type, shape = array.shape, array = array, weights = {} })
end

---@return onnx.Value
function Value.of(type, shape, numbers) return Value.constant(Array.of(type, shape, numbers)) end

---@param scalar onnx.Array Of rank 0.
---@return onnx.Value
function Value.spread(scalar, shape)
  if not list.varies(shape) then return Value.constant(scalar:expand(shape)) end
  local stored = #shape <= Tensor.MAX_RANK and shape or { list.count(shape) }
  local with = { src = Value.constant(scalar):laid(), shape = stored }
  local tensor = Tensor.computed("expand", with, scalar.type, stored)
  local axes = runs.of(shape, list.range(1, #shape))
  return new({ type = scalar.type, shape = shape, axes = axes, tensor = tensor, uniform = scalar })
end

---@return onnx.Value
function Value.filled(type, shape, number)
  return Value.spread(Array.of(type, {}, { number }), shape)
end

---@param tensor onnx.Tensor Holds the elements, whatever its own shape.
---@param order? integer[] The axes as they lie there. By default, as ONNX has them.
---@return onnx.Value
function Value.stored(tensor, shape, order)
  local value = new({ type = tensor.type, shape = shape, order = order, tensor = tensor })
  if value.count == 0 then return Value.filled(tensor.type, shape, 0) end
  value.axes = runs.of(shape, value.order)
  return value
end

---Runs a standard op whose output has the given axes in the given order.
---@return onnx.Value
function Value.step(op, with, type, shape, order)
  local stored = order and list.pick(shape, order) or shape
  return Value.stored(Tensor.computed(op, with, type, stored), shape, order)
end

---@return onnx.Value # Laid out like this one, in another tensor.
function Value:like(tensor)
  local shape, order, axes = self.shape, self.order, self.axes
  return new({ type = tensor.type, shape = shape, order = order, axes = axes, tensor = tensor })
end

---Has the step that makes it told the result's type, as an op with several needs.
---@return onnx.Value
function Value:typed()
  if self.tensor then self.tensor.step.typed = true end
  return self
end

---@return number[] # A constant's elements, or sizes that are known.
function Value:numbers()
  if self.elements then return list.part(self.elements, 1) end
  check(self.count <= MAX_LIST, "a list of %d numbers is too long", self.count)
  local read = self.array:reader()
  return list.make(self.count, function(i) return read(i - 1) end)
end

---@return number? # The element of a constant that has just one.
function Value:number() return self.array and self.count == 1 and self:numbers()[1] or nil end

---@return boolean
function Value:is_float()
  return self.type == "float" or self.type == "half" or self.type == "double"
end

---@return boolean # Whether it is the same in every run.
function Value:is_fixed() return not (self.tensor and self.tensor.varies) end

---@param order integer[]
---@return onnx.Value
function Value:transpose(order)
  if self.array then return Value.constant(self.array:transpose(order)) end
  if self.uniform then return Value.spread(self.uniform, list.pick(self.shape, order)) end
  return new({
    type = self.type,
    shape = list.pick(self.shape, order),
    order = list.pick(list.positions(order), self.order),
    axes = list.pick(self.axes, order),
    tensor = self.tensor,
  })
end

---@return onnx.Value
function Value:reshape(shape)
  if list.equal(shape, self.shape) then return self end
  if list.count(shape) ~= self.count then
    check(false, "cannot reshape %s to %s", list.text(self.shape), list.text(shape))
  end
  if self.array then return Value.constant(self.array:reshape(shape)) end
  if self.uniform then return Value.spread(self.uniform, shape) end
  local axes = runs.regrouped(self.axes, shape)
  if not axes then
    return Value.stored(runs.gathered(self.tensor, runs.merged(self.axes)), shape)
  end
  local order = runs.order(axes)
  return new({ type = self.type, shape = shape, order = order, axes = axes, tensor = self.tensor })
end

---@return onnx.Value # With leading axes of size 1, up to the rank.
function Value:raised(rank) return self:reshape(list.raised(self.shape, rank)) end

---@return onnx.Value # A vector, shaped to broadcast along one axis of the rank.
function Value:along(axis, rank)
  return self:reshape(list.with(list.make(rank, 1), axis, self.count))
end

---@param order? integer[] By default, as ONNX has them.
---@return onnx.Tensor # Holds the elements with the axes in that order, but may have any shape.
function Value:arranged(order)
  order = order or list.range(1, self.rank)
  if self.array then return self:laid(order) end
  local wanted = runs.merged(list.pick(self.axes, order))
  local whole = list.all(self.axes, function(axis) return #axis < 2 end)
  if #wanted < 2 or not whole or self.rank > Tensor.MAX_RANK then
    return runs.gathered(self.tensor, wanted)
  end
  local stored = self.tensor:reshape(list.pick(self.shape, self.order))
  return stored:transpose(list.pick(list.positions(self.order), order))
end

---@param order? integer[] By default, as ONNX has them.
---@param shape? integer[] By default, the sizes of the axes in that order.
---@return onnx.Tensor # Holds the elements with the axes in that order.
function Value:laid(order, shape)
  order = order or list.range(1, self.rank)
  shape = shape or list.pick(self.shape, order)
  if not self.array then return self:arranged(order):reshape(shape) end
  local key, array = list.text(order) .. list.text(shape), self.array:transpose(order)
  self.weights[key] = self.weights[key]
    or Tensor.new({ type = self.type, shape = shape, array = array, label = self.label })
  return self.weights[key]
end

---@param axis integer
---@return integer[] # The cheapest order that ends with the axis.
function Value:order_ending(axis)
  return list.join(list.filter(self.order, function(other) return other ~= axis end), { axis })
end

---@return integer # Where the axis is in the cheapest order, as a spec counts.
function Value:place(axis) return list.positions(self.order)[axis] - 1 end

---Runs a standard op on this value, as it lies, as `src`. The output has the same order of axes.
---@return onnx.Value
function Value:through(op, with, shape, type)
  with.src = self:laid(self.order)
  return Value.step(op, with, type or self.type, shape or self.shape, self.order)
end

return Value
