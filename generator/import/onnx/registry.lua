-- Finds the entry for a node's operator, and judges its version.
local check = require("common.check")

-- Files in ops/. Each gives entries by name; outside the standard domain, that is DOMAIN.NAME.
local FAMILIES = {
  "constants",
  "convolution",
  "detection",
  "elementwise",
  "fused_attention",
  "fused_layers",
  "fused_norms",
  "gated",
  "grouped_attention",
  "index",
  "integer",
  "loss",
  "matmul",
  "norm",
  "pool",
  "qlinear",
  "quantize",
  "quantized_wholes",
  "recurrent",
  "reduce",
  "resize",
  "sampling",
  "shape",
  "signal",
  "transformer",
}

---@type table<string, onnx.Operator>
local OPERATORS = {}
for _, family in ipairs(FAMILIES) do
  for name, entry in pairs(require("onnx.ops." .. family)) do
    assert(not OPERATORS[name], name)
    OPERATORS[name] = entry
  end
end

-- The newest opset of each domain whose changes the entries follow. Nothing in a model tells what
-- a later one changed: some keep an operator's inputs and attributes, and give them a new meaning.
local NEWEST = { [""] = 29, ["com.microsoft"] = 1 }

---@alias onnx.Opsets table<string, integer> By domain. The standard one is "".

local M = {}

---@param message {domain: string?}
---@return string
function M.domain(message) return message.domain ~= "ai.onnx" and message.domain or "" end

---@param imports {domain: string?, version: integer?}[]
---@return onnx.Opsets # Of several for one domain, the highest counts.
function M.opsets(imports)
  local opsets = {}
  for _, import in ipairs(imports) do
    local domain = M.domain(import)
    opsets[domain] = math.max(opsets[domain] or 0, import.version or 0)
  end
  return opsets
end

---@param source {domain: string?, op_type: string?} A node as the model has it.
---@return onnx.Operator? entry
---@return string name With its domain, unless that is the standard one.
function M.entry(source)
  local domain, name = M.domain(source), source.op_type or ""
  local full = domain == "" and name or domain .. "." .. name
  return NEWEST[domain] and not name:find(".", 1, true) and OPERATORS[full] or nil, full
end

---Refuses a node that has no entry, or one of an unknown version.
---@param opsets onnx.Opsets
---@return onnx.Operator entry
---@return string name
---@return integer opset The standard one, which another domain's operators are built on.
function M.find(source, opsets)
  local domain, entry, name = M.domain(source), M.entry(source)
  check(domain ~= "com.microsoft.nchwc", "it is for one CPU; optimise at ORT_ENABLE_EXTENDED")
  local newest = check(NEWEST[domain], "the domain %s is not supported", domain)
  local operators = domain == "" and "the standard operators" or domain
  entry = check(entry, "the operator is not supported%s", domain == "" and "" or " in " .. domain)
  local version = check(opsets[domain], "the model imports no version of %s", operators)
  local message = "opset %d of %s is not supported; export the model with opset %d or older"
  check(version >= 1 and version <= newest, message, version, operators, newest)
  return entry, name, opsets[""] or NEWEST[""]
end

return M
