-- Collects everything that a model has and Kiln lacks, for one message.
local list = require("onnx.list")

---@class onnx.Refusals
---@field groups {kind: string, reason: string, names: string[]}[]
---@field by_key table<string, table>
local Refusals = {}
Refusals.__index = Refusals

---@return onnx.Refusals
function Refusals.new() return setmetatable({ groups = {}, by_key = {} }, Refusals) end

---@param kind string An operator, "input" and so on.
function Refusals:add(kind, name, reason)
  local key = kind .. "\0" .. reason
  if not self.by_key[key] then
    self.by_key[key] = { kind = kind, reason = reason, names = {} }
    table.insert(self.groups, self.by_key[key])
  end
  table.insert(self.by_key[key].names, "'" .. name .. "'")
end

---Calls the function, and notes its error if it has one.
---@return any # Its result, or false.
function Refusals:try(kind, name, action, ...)
  local ok, result = pcall(action, ...)
  if not ok then self:add(kind, name, result) end
  return ok and result
end

---Raises the message, if anything was refused.
function Refusals:raise()
  if #self.groups == 0 then return end
  local lines = list.map(self.groups, function(group)
    local line = ("%s %s: %s"):format(group.kind, table.concat(group.names, ", "), group.reason)
    return (line:gsub("%c", "?"))
  end)
  error("cannot import this model:\n  " .. table.concat(lines, "\n  "), 0)
end

return Refusals
