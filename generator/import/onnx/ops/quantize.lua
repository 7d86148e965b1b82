-- Conversions between real numbers and the integers that stand for them.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local proto = require("onnx.proto")
local quantization = require("onnx.quantization")

local define = operator.define
local ops = {}

-- By ONNX's number for each: its name, the type that holds it here, and its ends.
local NIBBLES = { [21] = { "uint4", "uchar", 0, 15 }, [22] = { "int4", "char", -8, 7 } }
NIBBLES.uint4, NIBBLES.int4 = NIBBLES[21], NIBBLES[22]

local QUANTIZE = { axis = 1, block_size = 0, output_dtype = 0 }
QUANTIZE.saturate = 1 -- It concerns only 8-bit floats.
QUANTIZE.precision = operator.among(0, { [0] = "the scale's", "float" })
ops.QuantizeLinear = define(
  "x:real scale:real zero_point:packable?",
  QUANTIZE,
  function(node, x, scale, zero)
    local code = node.output_dtype
    local type = NIBBLES[code] and NIBBLES[code][1]
      or code ~= 0 and proto.type(code)
      or zero and zero.type
      or "uchar"
    check(not zero or zero.type == type, "output_dtype is not the zero point's type")
    local _, wide, low, high = table.unpack(NIBBLES[type] or {})
    zero = zero or Value.filled(wide or type, {}, 0)
    local result =
      quantization.quantize(quantization.read(x, scale, zero, node.axis, node.block_size))
    return wide and { type = type, wide = compute.min(compute.max(result, low), high) } or result
  end
)

local DEQUANTIZE = { axis = 1, block_size = 0 }
DEQUANTIZE.output_dtype = operator.among(0, { [0] = "the scale's", "float", [10] = "half" })
ops.DequantizeLinear = define(
  "x:packable scale:real zero_point:same?",
  DEQUANTIZE,
  function(node, x, scale, zero)
    local type = node.output_dtype ~= 0 and proto.type(node.output_dtype) or scale.type
    return quantization.dequantize(
      quantization.read(x, scale, zero, node.axis, node.block_size),
      type
    )
  end
)

-- ONNX Runtime writes these for 4 and 16 bits, where the opset is too old for them.
ops["com.microsoft.QuantizeLinear"] = ops.QuantizeLinear
ops["com.microsoft.DequantizeLinear"] = ops.DequantizeLinear

ops.DynamicQuantizeLinear = define("x:real", {}, function(_, x)
  local q = quantization.by_range(x)
  return q.x, q.scale, q.zero
end)

---A table of bytes comes packed, and so do its zero points.
---@return onnx.Quantized
local function packed_entries(node, bytes, indices, scales, zero)
  local rank, bits = bytes.rank, node.bits
  local axes = { list.axis(node.gather_axis, rank), list.axis(node.quantize_axis, rank) }
  check(
    rank > 1 and list.equal(axes, { 1, rank }),
    "bytes are gathered by the first axis, with blocks along the last"
  )
  check(scales.rank == rank, "the scales do not fit the data")
  local length, blocks = bytes.shape[rank] * 8 // bits, scales.shape[rank]
  check(
    not zero or zero.rank == rank and zero.shape[rank] == (blocks * bits + 7) // 8,
    "the zero points do not fit the scales"
  )
  zero = zero and quantization.unpacked(zero, bits, blocks)
    or Value.filled("uchar", {}, 1 << bits - 1)
  local whole = Value.filled("uchar", list.with(bytes.shape, rank, length), 0)
  local entries = quantization.unpacked(move.gather(bytes, 1, indices), bits, length)
  return quantization.gathered(
    quantization.read(whole, scales, zero, -1, node.block_size),
    1,
    indices,
    entries
  )
end

local GATHER = { gather_axis = 0, quantize_axis = 1, block_size = 128 }
GATHER.bits = operator.among(4, list.positions({ 2, 4, 8 }))
ops["com.microsoft.GatherBlockQuantized"] = define(
  "data:packable! indices:index scales:real zero_points:same?",
  GATHER,
  function(node, data, indices, scales, zero)
    check(data.wide or data.type == "uchar", "the type %s is not supported for data", data.type)
    check(node.block_size > 0, "block_size must be positive")
    if not data.wide then
      return quantization.dequantize(packed_entries(node, data, indices, scales, zero), scales.type)
    end
    local q = quantization.read(data, scales, zero, node.quantize_axis, node.block_size)
    local entries = quantization.gathered(q, list.axis(node.gather_axis, q.x.rank), indices)
    return quantization.dequantize(entries, scales.type)
  end
)

return ops
