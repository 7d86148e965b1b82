-- Finds standard ops that an exporter has spelt out. The steps of the long form stay only if
-- something else uses them, so a match is safe whatever the rest of the graph does.
local attention = require("onnx.attention")
local compute = require("onnx.compute")
local list = require("onnx.list")
local normalize = require("onnx.normalize")
local from_integers = require("onnx.quantized_patterns")

local M = {}

-- A pattern is a name, which stands for one value throughout, or `_` for any; a number, for a
-- constant of one element; {OPERATOR, INPUTS...}, perhaps with `where`, a test of the node; or
-- `any` of several. The last two may have `as`, a name, or `once`, if nothing else may read it.
local function any(...) return { any = { ... } } end

local function over_last_axis(node)
  local axes, rank = node.axes or node.inputs[2] and node.inputs[2]:numbers(), node.inputs[1].rank
  return node.keepdims == 1 and axes and #axes == 1 and axes[1] % rank == rank - 1
end

---@return boolean # Whether a Div or a Mul of a sum and a number makes that a mean.
local function averages(node)
  local sum, number = node.inputs[1], node.inputs[2]:number()
  if not number then
    sum, number = node.inputs[2], sum:number()
  end
  local terms = number and sum.origin and sum.origin.op_type == "ReduceSum" and sum.origin.inputs[1]
  if not (terms and math.type(terms.shape[terms.rank] or false)) then return false end
  local share = node.op_type == "Div" and 1 / number or number
  return math.abs(share * terms.shape[terms.rank] - 1) < 1e-6
end

local function mean(pattern)
  local sum = { "ReduceSum", pattern, where = over_last_axis }
  return any(
    { "ReduceMean", pattern, where = over_last_axis },
    { "Div", sum, "_", where = averages },
    { "Mul", sum, "_", where = averages }
  )
end

local function square(name) return any({ "Pow", name, 2 }, { "Mul", name, name }) end

local function swish_gate(node) return node.beta == 0.5 and math.abs(node.alpha * 6 - 1) < 1e-6 end

local function unary(op)
  return function(found) return compute.unary(op, found.x) end
end

local function layer_norm(found)
  local epsilon = found.epsilon:number()
  return epsilon and epsilon >= 0 and normalize.layer(found.x, found.x.rank, epsilon)
end

local function rms_norm(found)
  local x, epsilon = found.x, not found.epsilon and 0.0 or found.epsilon:number()
  if not (epsilon and epsilon >= 0) then return nil end
  local normal = compute.by_rows("rms_norm", x, { epsilon = epsilon }, x.shape[x.rank])
  return found.weight and compute.mul(normal, found.weight) or normal
end

local function once(pattern)
  pattern.once = true
  return pattern
end

local CENTRED = { "Sub", "x", mean("x"), as = "centred" }
local MEAN_SQUARE = once(mean(once(square("x"))))
local ENERGY = once(any({ "Add", MEAN_SQUARE, "epsilon" }, MEAN_SQUARE))
local ROOT = once({ "Sqrt", ENERGY })
local FACTOR = once(any({ "Reciprocal", ROOT }, { "Div", 1, ROOT }, { "Pow", ENERGY, -0.5 }))
local RULES = {
  { { "Mul", "x", { "Sigmoid", "x" } }, unary("silu") },
  { { "Mul", "x", { "HardSigmoid", "x", where = swish_gate } }, unary("hard_swish") },
  { { "Mul", "x", { "Tanh", { "Softplus", "x" } } }, unary("mish") },
  { { "Div", CENTRED, { "Sqrt", { "Add", mean(square("centred")), "epsilon" } } }, layer_norm },
  -- After layer norm, which ends in one of these.
  { { "Div", "x", ROOT }, rms_norm },
  { { "Mul", "x", FACTOR }, rms_norm },
  { { "Div", once({ "Mul", "x", "weight" }), ROOT }, rms_norm },
  { { "Div", once({ "Mul", "weight", "x" }), ROOT }, rms_norm },
  { { "Mul", FACTOR, once({ "Mul", "x", "weight" }) }, rms_norm },
  { { "Mul", "x", once({ "Mul", FACTOR, "weight" }) }, rms_norm },
}
for _, scaled in ipairs({ { "Div", "x", math.sqrt(2) }, { "Mul", "x", math.sqrt(0.5) } }) do
  local gate = { "Add", { "Erf", scaled }, 1 }
  table.insert(RULES, { { "Mul", { "Mul", "x", gate }, 0.5 }, unary("gelu") })
  table.insert(RULES, { { "Mul", { "Mul", "x", 0.5 }, gate }, unary("gelu") })
  table.insert(RULES, { { "Mul", { "Mul", gate, 0.5 }, "x" }, unary("gelu") })
end

local function bind(found, name, value)
  if found[name] then return found[name] == value and found or nil end
  return setmetatable({ [name] = value }, { __index = found })
end

---@return table? # `found`, with the names that the pattern binds.
local function match(pattern, value, found)
  if not found or pattern == "_" then return found end
  if type(pattern) == "string" then return bind(found, pattern, value) end
  if type(pattern) == "number" then
    return math.abs((value:number() or 0) / pattern - 1) < 1e-6 and found or nil
  end
  if pattern.once and value.readers ~= 1 then return nil end
  if pattern.as then found = bind(found, pattern.as, value) end
  for _, choice in ipairs(pattern.any or {}) do
    local matched = match(choice, value, found)
    if matched then return matched end
  end
  local node = value.origin
  -- Before opset 7, an attribute could change how operands line up.
  if not node or node.op_type ~= pattern[1] or node.broadcast == 1 then return nil end
  if pattern.where and not pattern.where(node) then return nil end
  local a, b = node.inputs[1], node.inputs[2]
  if not pattern[3] then return match(pattern[2], a, found) end
  return match(pattern[3], b, match(pattern[2], a, found))
    or (pattern[1] == "Add" or pattern[1] == "Mul") and match(
      pattern[3],
      a,
      match(pattern[2], b, found)
    )
    or nil
end

---@param value onnx.Value
---@return onnx.Value # The same numbers, perhaps by fewer steps.
function M.simplest(value)
  local quantized = from_integers(value)
  if quantized then return quantized end
  if value.origin.op_type == "MatMul" then return attention.fused(value) or value end
  for _, rule in ipairs(value:is_float() and RULES or {}) do
    local found = match(rule[1], value, {})
    local simpler = found and list.equal(found.x.shape, value.shape) and rule[2](found)
    if simpler then return simpler end
  end
  return value
end

return M
