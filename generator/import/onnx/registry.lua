-- Finds the entry for a node's operator.
local check = require("onnx.check")

-- Files in ops/. Each gives entries by name; outside the standard domain, that is DOMAIN.NAME.
local FAMILIES = {
  "constants",
  "convolution",
  "elementwise",
  "index",
  "loss",
  "matmul",
  "norm",
  "pool",
  "quantize",
  "recurrent",
  "reduce",
  "resize",
  "shape",
}

---@type table<string, onnx.Operator>
local OPERATORS = {}
for _, family in ipairs(FAMILIES) do
  for name, entry in pairs(require("onnx.ops." .. family)) do
    assert(not OPERATORS[name], name)
    OPERATORS[name] = entry
  end
end

local M = {}

---@param source {domain: string?, op_type: string?} A node as the model has it.
---@return onnx.Operator
---@return string name With its domain, unless that is the standard one.
function M.find(source)
  local domain, name = source.domain or "", source.op_type or ""
  local standard = domain == "" or domain == "ai.onnx"
  check(standard or domain == "com.microsoft", "the domain %s is not supported", domain)
  local full = standard and name or domain .. "." .. name
  local entry = not name:find(".", 1, true) and OPERATORS[full]
  return check(entry, "the operator is not supported%s", standard and "" or " in " .. domain), full
end

return M
