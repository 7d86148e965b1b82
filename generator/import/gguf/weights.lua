-- The file's tensors. Each is checked as a step takes it, and none may be left over.
local formats = require("formats")
local yaml = require("common.yaml")

---@class gguf.Tensor
---@field format string
---@field shape integer[] Slowest axis first.
---@field bytes integer

---@class gguf.Weights
---@field tensors table<string, gguf.Tensor>
---@field used table<string, boolean>
---@field refusals common.Refusals
local Weights = {}
Weights.__index = Weights

local MAX_BYTES = (1 << 31) - 1

---@param tensors table<string, gguf.Tensor>
---@param refusals common.Refusals
---@return gguf.Weights
function Weights.new(tensors, refusals)
  return setmetatable({ tensors = tensors, used = {}, refusals = refusals }, Weights)
end

---@param name string
---@return boolean
function Weights:has(name) return self.tensors[name] ~= nil end

---@param tensor gguf.Tensor?
---@param shape integer[]
---@return string?
local function fault_of(tensor, shape)
  if not tensor then return "is missing" end
  if not rawget(formats, tensor.format) then
    return ("the format %s is not supported"):format(tensor.format:upper())
  end
  local given, wanted = yaml.value(tensor.shape), yaml.value(shape)
  if given ~= wanted then
    return ("has the shape %s, but the metadata implies %s"):format(given, wanted)
  end
  if #shape == 1 and tensor.format ~= "f32" and tensor.format ~= "f16" then
    return ("is %s, but a vector must be F32 or F16"):format(tensor.format:upper())
  end
  return tensor.bytes > MAX_BYTES and "has 2 GiB or more; take a smaller format" or nil
end

---@param name string
---@param shape integer[]
---@return string name
---@return string format Something valid, even after a refusal.
function Weights:take(name, shape)
  local fault = fault_of(self.tensors[name], shape)
  if fault and not self.used[name] then self.refusals:add("tensor", name, fault) end
  self.used[name] = true
  return name, fault and "f32" or self.tensors[name].format
end

function Weights:refuse_unused()
  for name in pairs(self.tensors) do
    if not self.used[name] then
      self.refusals:add("tensor", name, "is no part of this architecture, as Kiln has it")
    end
  end
end

return Weights
