-- Estimates how large each tensor's elements are likely to be, by running the steps on magnitudes.
--
-- Nothing is known of an activation's scale, so there are three runs: with activations in the
-- hundreds, tiny, and zero. A square leaves a half's range in the first two, and 1 / sqrt(epsilon)
-- in the last. A quotient by a norm is near 1 in all, since both sides grow together.
local Size = require("onnx.size")
local list = require("onnx.list")

---@alias onnx.Magnitude number[] One for each run.

local set = list.set
local M = {}

local ORDINARY = { 2 ^ 10, 2 ^ -10, 0 }
local UNBOUNDED = 2 ^ 32 -- Stands for an exponential, or a quotient by zero.
local INTEGER = { 2 ^ 24, 1, 0 }
local SMALL_INTEGERS = { bool = { 1, 1, 0 }, char = { 128, 128, 0 }, uchar = { 255, 255, 0 } }

M.MOVES = set("concat expand gather gather_elements pad reshape slice tile transpose")
M.SUMS = set("cumsum global_average_pool mean sum")
M.PRODUCTS = set([[conv2d conv2d_transpose conv3d conv3d_transpose fully_connected matmul
  blockwise_fully_connected quantized_conv quantized_fully_connected]])
local NORMS = set("group_norm instance_norm layer_norm log_softmax rms_norm softmax")

---@return boolean # Whether a half holds it with all its digits, and with room to add to it.
function M.holds(size) return size == 0 or size >= 2 ^ -14 and size <= 2 ^ 15 end

---@param magnitude onnx.Magnitude
---@return boolean
function M.fits(magnitude) return list.all(magnitude, M.holds) end

local function largest(sizes) return math.max(0, table.unpack(sizes)) end

local function distance(size) return size > 0 and math.abs(math.log(size)) or -1 end

local function quotient(a, b) return b > 0 and a / b or UNBOUNDED end

---A rule gives the size of a result in one run, from its operands' sizes by name and as a list.
---Without one, a result is as large as the largest operand.
---@type table<string, fun(size: table, tensor: onnx.Tensor, run: integer): number>
local RULES = {}

local function rule(ops, estimate)
  for op in pairs(type(ops) == "string" and set(ops) or ops) do
    RULES[op] = estimate
  end
end

local function furthest_from_one(size)
  table.sort(size, function(a, b) return distance(a) > distance(b) end)
  return size[1]
end

local function terms(tensor)
  local with = tensor.step.with
  if with.axis then return Size.most(tensor.shape[with.axis + 1]) end
  return Size.most(list.count(with.src.shape)) // math.max(Size.most(list.count(tensor.shape)), 1)
end

local function exponential(_, _, run) return run == 1 and UNBOUNDED or 1 end

rule(M.MOVES, furthest_from_one)
rule("select", furthest_from_one)
rule("add sub", function(size) return size.a + size.b end)
rule("mul", function(size) return size.a * size.b end)
rule("div", function(size) return quotient(size.a, size.b) end)
rule("dequantize", function(size) return size.src * size.scale end)
rule("reciprocal", function(size) return quotient(1, size.src) end)
rule("sqrt", function(size) return size.src ^ 0.5 end)
rule("rsqrt", function(size) return quotient(1, size.src ^ 0.5) end)
rule("cosh exp sinh", exponential)
rule("product", function(size, tensor) return size.src ^ terms(tensor) end)
-- Even a short sum is taken to leave the range, since its terms may be near the end of it.
rule("cumsum sum", function(size, tensor) return size.src * math.max(terms(tensor), 64) end)
rule("dft stft", function(size, made) return size.src * (made.step.with.inverse and 1 or 64) end)
rule("acos cos hard_sigmoid sigmoid sign softmax", function() return 1 end)
rule("asin atan erf sin softsign tanh", function(size) return math.min(size.src, 1) end)
local function ordinary(_, _, run) return ORDINARY[run] end
rule("acosh asinh atanh group_norm instance_norm layer_norm log rms_norm", ordinary)

function RULES.pow(size, tensor, run)
  local exponent = tensor.step.with.b
  if type(exponent) ~= "number" then return exponential(size, tensor, run) end
  return exponent < 0 and quotient(1, size.a ^ -exponent) or size.a ^ exponent
end

function RULES.clip(size, tensor)
  local low, high = tensor.step.with.min or -math.huge, tensor.step.with.max or math.huge
  return math.max(math.min(size.src, math.max(-low, high)), low, -high)
end

-- Weights that a half holds are taken to keep the scale, as training makes them.
rule(M.PRODUCTS, function(size, tensor, run)
  local function gain(key)
    local operand = tensor.step.with[key]
    return operand and (operand.varies or not M.holds(size[key])) and size[key] or 1
  end
  local result = gain("src") * gain("weights") * gain("a") * gain("b")
  if not M.holds(math.max(size.bias or 0, 1)) then result = math.max(result, size.bias) end
  return M.holds(result) and ORDINARY[run] or result
end)

local function is_scaling(step) return step.op == "mul" or step.op == "div" end

local function is_sum(step) return step.op == "add" or step.op == "sub" end

local function is_fixed(operand) return type(operand) == "number" or not operand.varies end

local function has_fixed_factor(step)
  return is_scaling(step) and (is_fixed(step.with.b) or step.op == "mul" and is_fixed(step.with.a))
end

---@return table<onnx.Tensor, "product"|"norm"> # The layer that each reaches at its own scale.
local function layer_inputs(steps)
  local found = {}
  for i = #steps, 1, -1 do
    local step = steps[i].step
    local op = step.op
    local keeps_scale = (RULES[op] or furthest_from_one) == furthest_from_one and not M.SUMS[op]
      or op == "clip"
      or is_sum(step)
      or has_fixed_factor(step)
    local layer = (M.PRODUCTS[op] or op == "attention") and "product"
      or NORMS[op] and "norm"
      or keeps_scale and found[steps[i]]
    for _, source in ipairs(layer and steps[i]:sources() or {}) do
      if found[source] ~= "product" then found[source] = layer end
    end
  end
  return found
end

local OPERANDS = list.words("src a b c d e f g h v weights bias scale slope value")

---@param known table<onnx.Tensor, onnx.Magnitude>
---@return table<string, onnx.Magnitude> # Of what the step computes with, as against its indices.
local function operands_of(step, known)
  local result = {}
  for _, key in ipairs(OPERANDS) do
    local operand = step.with[key]
    if type(operand) == "number" then -- A half holds infinities and NaN.
      result[key] = list.make(#ORDINARY, math.abs(operand) < math.huge and math.abs(operand) or 0)
    elseif operand and operand.array and step.op == "div" and key == "b" then
      result[key] = list.make(#ORDINARY, (select(2, operand:extent())))
    elseif operand then
      result[key] = known[operand]
    end
  end
  return result
end

local function by_rule(tensor, operands)
  return list.make(#ORDINARY, function(run)
    local size = {}
    for _, key in ipairs(list.sorted_keys(operands)) do
      size[key], size[#size + 1] = operands[key][run], operands[key][run]
    end
    return math.min((RULES[tensor.step.op] or largest)(size, tensor, run), 2 ^ 128)
  end)
end

---A trained network keeps what its layers read in range, though it be a long residual sum, or a
---product of activations as attention's scores and gated units are. That says nothing for a square,
---an extreme constant, or a softmax's temperature.
local function is_trained(step, operands, layer)
  local with = step.with
  if not layer or layer == "norm" and has_fixed_factor(step) then return false end
  if is_sum(step) then return M.fits(operands.a) and M.fits(operands.b) end
  if not (is_scaling(step) or M.PRODUCTS[step.op]) then return false end
  if step.op == "mul" and with.a == with.b then return false end
  return list.all(list.sorted_keys(operands), function(key)
    local small_bias = key == "bias" and operands[key][1] < 1
    return not is_fixed(with[key]) or M.fits(operands[key]) or small_bias
  end)
end

---@return onnx.Magnitude # Of a tensor that no rule knows.
local function unknown(tensor)
  if tensor.array then return list.make(#ORDINARY, (tensor:extent())) end
  return tensor:is_real() and ORDINARY or SMALL_INTEGERS[tensor.type] or INTEGER
end

---@param steps onnx.Tensor[] The result of each step, in order.
---@param overflowing table<onnx.Tensor, boolean> Tensors that are known to be far larger.
---@return table<onnx.Tensor, onnx.Magnitude> # For every tensor.
function M.estimate(steps, overflowing)
  local known, reaches_layer = {}, layer_inputs(steps)
  local function note(tensor, magnitude)
    local larger = overflowing[tensor] and math.max(magnitude[1], 1) * 2 ^ 16
    known[tensor] = larger and list.with(magnitude, 1, larger) or magnitude
  end
  for _, tensor in ipairs(steps) do
    for _, source in ipairs(tensor:sources()) do
      if not known[source] then note(source, unknown(source)) end
    end
    local step = assert(tensor.step)
    local operands = operands_of(step, known)
    local copies = RULES[step.op] == furthest_from_one or step.op == "cast"
    local magnitude = (tensor:is_real() or copies) and by_rule(tensor, operands) or unknown(tensor)
    local fits = M.fits(magnitude)
    local embedding = fits and step.op == "gather" and tensor.varies and not step.with.src.varies
    if embedding or not fits and is_trained(step, operands, reaches_layer[tensor]) then
      magnitude = tensor:is_real() and ORDINARY or magnitude
    end
    note(tensor, magnitude)
  end
  return known
end

return M
