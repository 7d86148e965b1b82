-- Integers that stand for real numbers, and the ways between the two.
local Array = require("onnx.array")
local Tensor = require("onnx.tensor")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local native = require("onnx.native")

---Stands for (x - zero) * scale. Those two have no axes, or the rank of x.
---@class onnx.Quantized
---@field x onnx.Value
---@field scale? onnx.Value Floats.
---@field zero onnx.Value
---@field bits? integer How many the numbers need, if their type has more.
---@field axis? integer With `block`. Otherwise the scale and the zero point broadcast.
---@field block? integer How many neighbours along the axis share a scale.

---What DynamicQuantizeLinear made a value from, and gave with it.
---@alias onnx.Dynamic {floats: onnx.Value, scale: onnx.Value, zero: onnx.Value}

---@class (partial) onnx.Value
---@field quantized? onnx.Quantized What it was dequantised from.
---@field dynamic? onnx.Dynamic

local M = {}

local TARGETS = list.set("char uchar short ushort")

---@param axis integer As ONNX counts.
---@return onnx.Value
local function aligned(x, parameter, axis, block)
  parameter = parameter.wide or parameter
  if parameter.count == 1 then return parameter:reshape({}) end
  axis = list.axis(axis, x.rank)
  local size = x.shape[axis]
  local shape = block and list.with(x.shape, axis, (size + block - 1) // block) or { size }
  check(
    list.equal(parameter.shape, shape),
    "a scale or zero point must be %s, not %s",
    list.text(shape),
    list.text(parameter.shape)
  )
  return block and parameter or parameter:along(axis, x.rank)
end

---@param x onnx.Value
---@param scale? onnx.Value
---@param zero? onnx.Value
---@param axis? integer As ONNX counts. Without it there must be one scale and one zero point.
---@param block? integer
---@return onnx.Quantized
function M.read(x, scale, zero, axis, block)
  local bits = x.wide and 4
  x, block = x.wide or x, block ~= 0 and block or nil
  check(not block or block > 0 and block < 1 << 31, "block_size is out of range")
  local function parameter(given)
    check(axis or (given.wide or given).count == 1, "a scale or zero point must be one number")
    return aligned(x, given, axis or 0, block)
  end
  local q = { x = x, bits = bits, scale = scale and compute.cast(parameter(scale), "float") }
  q.zero = parameter(zero or Value.filled(x.type, {}, 0))
  if axis and block and (q.scale.rank > 0 or q.zero.rank > 0) then
    q.axis, q.block = list.axis(axis, x.rank), block
  end
  return q
end

---@param q onnx.Quantized
---@param fields table<string, any>
---@return onnx.Quantized # A copy with those replaced.
function M.with(q, fields)
  for key, value in pairs(q) do
    if fields[key] == nil then fields[key] = value end
  end
  return fields
end

---@param q onnx.Quantized
---@param order integer[]
---@return onnx.Quantized
function M.transposed(q, order)
  local function turned(x) return x and x.rank > 0 and x:transpose(order) or x end
  local axis = q.axis and list.positions(order)[q.axis]
  return M.with(q, { x = turned(q.x), scale = turned(q.scale), zero = turned(q.zero), axis = axis })
end

---@param q onnx.Quantized
---@param axis? integer
---@return boolean # Whether the scale and the zero point are the same along every other axis.
function M.varies_only_along(q, axis)
  local function fits(x) return not x or x.count == (x.shape[axis] or 1) end
  return not q.block and fits(q.scale) and fits(q.zero)
end

---Runs `quantize` or `dequantize`.
---@param q onnx.Quantized
---@return onnx.Value
local function convert(op, q, type)
  local operands, axis, block = { q.x, q.scale, q.zero }, q.axis or 0, q.block
  local size = q.x.shape[axis]
  for i, operand in ipairs(block and operands or {}) do
    if size % block == 0 and q.x.rank < Tensor.MAX_RANK and operand.rank > 0 then
      local shape = list.with(operand.shape, axis, size // block)
      table.insert(shape, axis + 1, i == 1 and block or 1)
      operands[i] = operand:reshape(shape)
    elseif i > 1 and operand.rank > 0 then
      operands[i] =
        move.take(operand, axis, list.make(size, function(k) return (k - 1) // block end))
    end
  end
  local result = compute.elementwise(op, { "src", "scale", "zero_point" }, operands, type)
  if op == "quantize" then result:typed() end
  return result:reshape(q.x.shape)
end

---@param q onnx.Quantized Its `x` holds the real numbers, and its zero point has the result's type.
---@return onnx.Value
function M.quantize(q)
  check(TARGETS[q.zero.type], "quantizing to %s is not supported", q.zero.type)
  return convert("quantize", q, q.zero.type)
end

---@param q onnx.Quantized
---@param type? string By default, float.
---@return onnx.Value
function M.dequantize(q, type)
  type = type or "float"
  if q.x.array and q.x.rank < 2 and q.scale.array and q.zero.array and not q.block then
    local steps = compute.sub(compute.cast(q.x, "float"), compute.cast(q.zero, "float"))
    return compute.cast(compute.mul(steps, q.scale), type)
  end
  local result = convert("dequantize", q, type)
  result.quantized = q
  return result
end

---@param x onnx.Value
---@return onnx.Quantized # By its own range, as DynamicQuantizeLinear has it.
function M.by_range(x)
  local function extreme(op) return compute.reduce(op, x, list.range(1, x.rank)):reshape({}) end
  local low, high = compute.min(extreme("reduce_min"), 0), compute.max(extreme("reduce_max"), 0)
  local scale = compute.div(compute.sub(high, low), 255)
  scale = compute.select(compute.equal(scale, 0), 1, scale)
  local q = { scale = compute.cast(scale, "float"), zero = Value.filled("uchar", {}, 0) }
  q.zero = M.quantize(M.with(q, { x = compute.unary("neg", low) }))
  q.x = M.quantize(M.with(q, { x = x }))
  q.x.dynamic = { floats = x, scale = q.scale, zero = q.zero }
  return q
end

---Signed numbers are first raised by half their range, so that the lowest is 0.
---@param x onnx.Value A constant.
---@param bits integer
---@param length? integer To which zeros extend the last axis. By default, to whole bytes.
---@return onnx.Value # Bytes. The first number of each is in its low bits.
function M.packed(x, bits, length)
  local size, each = x.shape[x.rank], 8 // bits
  local bytes = ((length or size) + each - 1) // each
  local padded = Array.concat({ x.array }, x.rank, list.with(x.shape, x.rank, bytes * each))
  local array = Array.new("uchar", list.with(x.shape, x.rank, bytes))
  native.pack_bits(array.data, padded.data, bits)
  local result = Value.constant(array)
  result.label = x.label
  return result
end

---@param bytes onnx.Value
---@param length integer How many numbers a run of the last axis holds.
---@return onnx.Value # One to a byte.
function M.unpacked(bytes, bits, length)
  if bits == 8 then return bytes end
  local each, shape = 8 // bits, bytes.shape
  local wide = list.with(shape, #shape, shape[#shape] * each)
  local numbers
  if bytes.array then
    local read = bytes.array:reader()
    local function number(i) return read(i // each) >> i % each * bits & (1 << bits) - 1 end
    numbers = Value.constant(Array.generate("uchar", wide, number))
  else
    local shifts = compute.mul(move.counting("uchar", each, 1, 1), bits)
    local shifted = compute.binary("shift_right", bytes:reshape({ bytes.count, 1 }), shifts)
    numbers = compute.binary("bitwise_and", shifted, (1 << bits) - 1):reshape(wide)
  end
  return move.part(numbers, #wide, 0, length)
end

---@param q onnx.Quantized
---@return onnx.Value # Its zero points, raised as `packed` raises its numbers.
function M.packed_zero(q)
  if q.x.type == "uchar" then return q.zero end
  return compute.cast(compute.add(compute.cast(q.zero, "int"), 1 << (q.bits or 8) - 1), "uchar")
end

---Looks up entries of a table, so that only those need to be dequantised.
---@param q onnx.Quantized
---@param axis integer
---@param indices onnx.Value
---@param entries? onnx.Value Those of `q.x`, if the caller has a better way to them.
---@return onnx.Quantized
function M.gathered(q, axis, indices, entries)
  if q.bits and q.x.array and not indices.array and axis < q.x.rank then
    local bytes = move.gather(M.packed(q.x, q.bits), axis, indices)
    entries = M.unpacked(bytes, q.bits, q.x.shape[q.x.rank])
    q = M.with(q, { zero = M.packed_zero(q) })
  end
  local x = entries or move.gather(q.x, axis, indices)
  local function picked(parameter)
    if parameter.rank == 0 then return parameter end
    local before, after =
      list.part(parameter.shape, 1, axis - 1), list.part(parameter.shape, axis + 1)
    if parameter.shape[axis] == 1 then
      return parameter:reshape(list.join(before, list.make(indices.rank, 1), after))
    end
    if axis ~= q.axis then return move.gather(parameter, axis, indices) end
    return move.gather(
      parameter,
      axis,
      compute.div(compute.binary("mod", indices, q.x.shape[axis]), q.block)
    )
  end
  local result = { x = x, scale = picked(q.scale), zero = picked(q.zero) }
  if q.block and q.axis ~= axis then
    result.axis, result.block = q.axis + (q.axis > axis and indices.rank - 1 or 0), q.block
  end
  return result
end

---@param source onnx.Value
---@param axis integer
---@param indices onnx.Value
---@return onnx.Value? # Those entries, if it is a table that was dequantised.
function M.looked_up(source, axis, indices)
  local q = source.quantized
  return q and q.x.array and M.dequantize(M.gathered(q, axis, indices), source.type)
end

return M
