-- Recurrent layers, unrolled: the length of the sequence is fixed like any other size.
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")
local product = require("onnx.product")

local add, sub, mul = compute.add, compute.sub, compute.mul
local ops = {}

local MAX_LENGTH = 1000

---One direction of a layer.
---@class onnx.Cell
---@field size integer
---@field f string The ops of its activations.
---@field g string?
---@field h string?
---@field input onnx.Value This step's input times W, plus its bias.
---@field recur fun(state: onnx.Value, first: integer?, count: integer?): onnx.Value The same by R.
---@field peepholes onnx.Value?

local function gate(cell, gates, number)
  return move.part(gates, 2, (number - 1) * cell.size, cell.size)
end

local function item(x, index)
  return x and move.part(x, 1, index - 1, 1):reshape(list.part(x.shape, 2))
end

local function activations(node, defaults, direction)
  local known = {
    Sigmoid = "sigmoid",
    Tanh = "tanh",
    Relu = "relu",
    Softsign = "softsign",
    Softplus = "softplus",
  }
  return list.map(defaults, function(default, i)
    local name = not node.activations and default
      or node.activations[(direction - 1) * #defaults + i]
    return check(known[name], "the activation %s is not supported", name)
  end)
end

---@param name "w"|"r" Which weights they are, for a node that has a `multiply` of its own.
local function times(node, x, weights, name, direction)
  return node.multiply and node.multiply(x, name, direction) or product.matmul(x, weights)
end

local function make_cell(node, direction, defaults)
  local size, rows = node.hidden_size, node.inputs[3].shape[2]
  local recurrence, bias = item(node.inputs[3], direction), item(node.inputs[4], direction)
  local cell, parts = { size = size, peepholes = item(node.inputs[8], direction) }, {}
  cell.f, cell.g, cell.h = table.unpack(activations(node, defaults, direction))
  function cell.recur(state, first, count)
    local start, length = ((first or 1) - 1) * size, count and count * size or rows
    local key = list.text({ start, length }) -- Every step shares the same weights.
    parts[key] = parts[key]
      or {
        weights = move.part(recurrence, 1, start, length):transpose({ 2, 1 }),
        bias = bias and move.part(bias, 1, rows + start, length),
      }
    local result = times(node, state, parts[key].weights, "r", direction)
    return bias and product.add_bias(result, parts[key].bias) or result
  end
  return cell, bias and move.part(bias, 1, 0, rows)
end

local function check_shapes(node, x, directions, gates)
  local size, batch = node.hidden_size, x.shape[2]
  check(
    x.shape[1] >= 1 and x.shape[1] <= MAX_LENGTH,
    "a sequence must have 1 to %d steps",
    MAX_LENGTH
  )
  local state = node.layout == 0 and { directions, batch, size } or { batch, directions, size }
  local rows = gates * size
  local shapes =
    { { directions, rows, x.shape[3] }, { directions, rows, size }, { directions, 2 * rows } }
  shapes = list.join(shapes, { { batch }, state, state, { directions, 3 * size } })
  for i, shape in ipairs(shapes) do
    local input = node.inputs[i + 1]
    check(
      not input or list.equal(input.shape, shape),
      "input %d must be %s",
      i + 2,
      list.text(shape)
    )
  end
  local lengths = node.inputs[5] and node.inputs[5]:numbers() or {}
  check(
    list.all(lengths, function(n) return n == x.shape[1] end),
    "shorter sequences are not supported"
  )
end

---@param step fun(node: onnx.Node, cell: onnx.Cell, h: onnx.Value, c: onnx.Value): ...
---@return onnx.Value[] # Every hidden state, then the last of each state.
local function unroll(node, x, direction, backward, defaults, step)
  local cell, bias = make_cell(node, direction, defaults)
  local inputs = times(node, x, item(node.inputs[2], direction):transpose({ 2, 1 }), "w", direction)
  inputs = bias and product.add_bias(inputs, bias) or inputs
  local shape, length, all = { x.shape[2], cell.size }, x.shape[1], {}
  local states = list.map({ 6, 7 }, function(i)
    local given = node.inputs[i]
    if not given then return Value.filled(x.type, shape, 0) end
    return item(node.layout == 0 and given or given:transpose({ 2, 1, 3 }), direction)
  end)
  for i = 1, length do
    local time = backward and length + 1 - i or i
    cell.input = item(inputs, time)
    states = { step(node, cell, table.unpack(states)) }
    all[time] = states[1]:raised(4)
  end
  return list.join(
    { move.concat(all, 1) },
    list.map(states, function(state) return state:raised(3) end)
  )
end

local function layer(gates, defaults, more_inputs, attributes, step)
  attributes.activations, attributes.hidden_size = operator.STRINGS, operator.INT
  attributes.direction, attributes.layout = "forward", 0
  local inputs = "x:real w:same r:same b:same? lengths:index!? initial_h:same? " .. more_inputs
  return operator.define(inputs, attributes, function(node, x, _, r)
    check(x.rank == 3 and r.rank == 3, "x and r must have three axes")
    node.hidden_size = node.hidden_size or r.shape[3]
    local batch_first = operator.choice(node, "layout", { [0] = false, true })
    local ways = { forward = { false }, reverse = { true }, bidirectional = { false, true } }
    local backward = operator.choice(node, "direction", ways)
    x = batch_first and x:transpose({ 2, 1, 3 }) or x
    check_shapes(node, x, #backward, gates)
    local runs = list.map(
      backward,
      function(back, i) return unroll(node, x, i, back, defaults, step) end
    )
    return table.unpack(list.map(runs[1], function(_, i)
      local joined = move.concat(list.map(runs, function(run) return run[i] end), i == 1 and 2 or 1)
      return batch_first and joined:transpose(i == 1 and { 3, 1, 2, 4 } or { 2, 1, 3 }) or joined
    end))
  end)
end

ops.RNN = layer(
  1,
  { "Tanh" },
  "",
  {},
  function(_, cell, h) return compute.unary(cell.f, add(cell.input, cell.recur(h))) end
)

ops.GRU = layer(3, { "Sigmoid", "Tanh" }, "", { linear_before_reset = 0 }, function(node, cell, h)
  local gates =
    compute.unary(cell.f, add(move.part(cell.input, 2, 0, 2 * cell.size), cell.recur(h, 1, 2)))
  local update, reset = gate(cell, gates, 1), gate(cell, gates, 2)
  local recalled = node.linear_before_reset ~= 0 and mul(cell.recur(h, 3, 1), reset)
    or cell.recur(mul(h, reset), 3, 1)
  local candidate = compute.unary(cell.g, add(recalled, gate(cell, cell.input, 3)))
  return add(candidate, mul(update, sub(h, candidate)))
end)

local LSTM = "initial_c:same? peepholes:same?"
ops.LSTM = layer(
  4,
  { "Sigmoid", "Tanh", "Tanh" },
  LSTM,
  { input_forget = operator.among(0) },
  function(_, cell, h, c)
    local gates = add(cell.input, cell.recur(h))
    local function opened(number, state)
      local sum = gate(cell, gates, number)
      if cell.peepholes then
        sum = add(sum, mul(state, gate(cell, cell.peepholes:raised(2), number)))
      end
      return compute.unary(cell.f, sum)
    end
    c = add(mul(opened(3, c), c), mul(opened(1, c), compute.unary(cell.g, gate(cell, gates, 4))))
    return mul(opened(2, c), compute.unary(cell.h, c)), c
  end
)

return ops
