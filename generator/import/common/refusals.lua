-- Collects everything that a model has and Kiln lacks, for one message with a line for each cause.

---What an action raises in place of a text, where options of `kiln import` would help, or
---others in their place. `unequal` holds two sizes that had to be the same.
---@alias common.Advice {reason: string, options: string[], others: string[]?, unequal: any[]?}

---@class common.Refusals
---@field groups {kind: string, reason: string, names: string[], options: table, others: table}[]
---@field by_key table<string, table>
---@field advised table<string, boolean>
---@field unchecked integer Nodes that lacked an input because of a refusal.
local Refusals = {}
Refusals.__index = Refusals

local MAX_LINES, MAX_NAME, MAX_REASON, MAX_LIST = 30, 80, 200, 100

---@return common.Refusals
function Refusals.new()
  return setmetatable({ groups = {}, by_key = {}, advised = {}, unchecked = 0 }, Refusals)
end

---@return string # Without its middle, if it is too long.
local function shortened(text, length)
  if #text <= length then return text end
  local head = text:sub(1, length // 3):gsub("[\xC0-\xFF][\x80-\xBF]*$", "")
  local tail = text:sub(-(2 * length // 3)):gsub("^[\x80-\xBF]+", "")
  return head .. "..." .. tail
end

Refusals.shortened = shortened

---@param items string[]
---@return string # The first few, and how many more there are.
function Refusals.some(items, separator)
  local text = items[1] or ""
  for i = 2, #items do
    if #text + #items[i] > MAX_LIST then return ("%s and %d more"):format(text, #items - i + 1) end
    text = text .. separator .. items[i]
  end
  return text
end

---@return string # As it would be typed into a shell.
function Refusals.option(flag, value)
  if value:find("[^%w_./:=+-]") then value = "'" .. value:gsub("'", [['\'']]) .. "'" end
  return flag .. " " .. value
end

---@param kind string An operator, "input" and so on.
---@param fault string|common.Advice
function Refusals:add(kind, name, fault)
  if type(fault) == "string" then fault = { reason = fault, options = {} } end
  -- Reasons that differ only in a shape or in a value's ('name') have one cause.
  local reason = shortened(fault.reason, MAX_REASON)
  local key = kind .. "\0" .. reason:gsub("%('.*'%)", ""):gsub("%b[]", "")
  local group = self.by_key[key]
  if not group then
    group = { kind = shortened(kind, MAX_NAME), reason = reason, names = {} }
    group.options, group.others = {}, {}
    self.by_key[key], self.groups[#self.groups + 1] = group, group
  end
  table.insert(group.names, "'" .. shortened(name, MAX_NAME) .. "'")
  local function advise(known, options)
    for _, option in ipairs(options) do
      if not self.advised[key .. option] then table.insert(known, option) end
      self.advised[key .. option] = true
    end
  end
  advise(group.options, fault.options)
  advise(group.others, fault.others or {})
end

---Calls the function, and notes its error if it has one.
---@return any # Its result, or false.
function Refusals:try(kind, name, action, ...)
  local ok, result = pcall(action, ...)
  if not ok then self:add(kind, name, result) end
  return ok and result
end

local function line(group)
  local text = ("%s %s: %s"):format(group.kind, Refusals.some(group.names, ", "), group.reason)
  if #group.options > 0 then text = text .. "; give " .. Refusals.some(group.options, " ") end
  if #group.others > 0 then text = text .. ", or " .. Refusals.some(group.others, " ") end
  return (text:gsub("%c", "?"))
end

---Raises the message, if anything was refused.
function Refusals:raise()
  if #self.groups == 0 then return end
  local lines = {}
  for i = 1, math.min(#self.groups, MAX_LINES) do
    lines[i] = line(self.groups[i])
  end
  if #self.groups > MAX_LINES then
    table.insert(lines, ("and %d more causes"):format(#self.groups - MAX_LINES))
  end
  if self.unchecked > 0 then
    local note = "not checked for shapes and types, since they depend on these: %d node%s"
    table.insert(lines, note:format(self.unchecked, self.unchecked > 1 and "s" or ""))
  end
  error("cannot import this model:\n  " .. table.concat(lines, "\n  "), 0)
end

return Refusals
