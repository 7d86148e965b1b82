local Size = require("onnx.size")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local operator = require("onnx.operator")
local window = require("onnx.window")

local define = operator.define
local ops = {}

---@param type? string The result's, if not that of `x`.
local function pool(op, node, x, with, type)
  local geometry = window.read(node, x, operator.required(node, "kernel_shape"))
  local round_up = node.ceil_mode ~= 0 and not node.auto_pad:find("SAME")
  local sizes = window.slide(node, geometry, round_up)
  -- ONNX's versions and its runtimes disagree on these.
  local ambiguous = round_up
    and node.auto_pad == "VALID"
    and not list.equal(sizes, window.slide(node, geometry))
  check(not ambiguous, "ceil_mode with auto_pad is not supported")
  for i, size in ipairs(geometry.sizes) do
    local padding, dilation = Size.max(geometry.before[i], geometry.after[i]), geometry.dilations[i]
    check(
      padding < geometry.spans[i] and (padding == 0 or dilation <= size),
      "a window holds only padding"
    )
    local unread = size - (sizes[i] - 1) * geometry.strides[i] - geometry.spans[i]
    local agreed = not node.auto_pad:find("SAME") or dilation == 1 and unread < 2
    check(agreed, "auto_pad is not supported with dilations, or with gaps between windows")
    local counted = round_up and with.count_include_pad and dilation > 1
    check(
      not counted or unread + geometry.before[i] + geometry.after[i] >= 0,
      "count_include_pad is not supported where ceil_mode takes a dilated window past the padding"
    )
  end

  local function unless_all(numbers, default)
    return not list.equal(numbers, list.make(#numbers, default)) and numbers or nil
  end
  local order = list.channels_last(x.rank)
  with.src, with.kernel, with.ceil_mode = x:laid(order), geometry.kernel, round_up or nil
  with.strides, with.dilations = unless_all(geometry.strides, 1), unless_all(geometry.dilations, 1)
  with.pads = unless_all(list.join(geometry.before, geometry.after), 0)
  return Value.step(op, with, type or x.type, list.join(list.part(x.shape, 1, 2), sizes), order)
end

ops.MaxPool = define(
  "x:pooled",
  window.attributes({ ceil_mode = 0, storage_order = 0 }),
  function(node, x)
    local with = { among_planes = true, column_major = node.storage_order ~= 0 or nil }
    return pool("max_pool", node, x, {}), pool("max_pool_indices", node, x, with, "long"):typed()
  end
)

ops.AveragePool = define(
  "x:real",
  window.attributes({ ceil_mode = 0, count_include_pad = 0 }),
  function(node, x)
    return pool("average_pool", node, x, { count_include_pad = node.count_include_pad ~= 0 or nil })
  end
)

local function p_norm(node, x, sum)
  check(node.p > 0, "p must be positive")
  return compute.binary(
    "pow",
    sum(compute.binary("pow", compute.unary("abs", x), node.p)),
    1 / node.p
  )
end

local LP_POOL = window.attributes({ ceil_mode = operator.among(0), p = 2 })
ops.LpPool = define("x:real", LP_POOL, function(node, x)
  return p_norm(node, x, function(powers)
    local mean = pool("average_pool", node, powers, { count_include_pad = true })
    return compute.mul(mean, list.count(node.kernel_shape))
  end)
end)

local function global(op, x) return compute.reduce(op, x, list.range(3, x.rank)) end

ops.GlobalAveragePool = define("x:real", {}, function(_, x) return global("mean", x) end)
ops.GlobalMaxPool = define("x:real", {}, function(_, x) return global("reduce_max", x) end)
ops.GlobalLpPool = define("x:real", { p = 2 }, function(node, x)
  return p_norm(node, x, function(powers) return global("sum", powers) end)
end)

return ops
