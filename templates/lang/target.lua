-- What the variant is being built for. Every read of the class or the precision goes through here
-- and is noted, so that a result can be reused for each target that agrees on what was read.

local native = require("native")
local types = require("lang.types")

local M = {}

local class, precision ---@type kiln.Class?, string?
local reads = {} ---@type {key: string, value: any}[]
local noted = {} ---@type table<string, boolean>
local linked = false -- Linked code is being expanded.

---@type string Of the op's tensors: "several" where they differ.
M.storage = "dense"

---@param policy kiln.Class
---@param name string
---@param key string
---@return any
local function look_up(policy, name, key)
  if key == "#precision" then return name end
  if key == "#f16" then return name == "f16" end
  return policy[key]
end

---@param key string
---@return any
local function read(key)
  if not class or not precision then
    error("the class and the precision are known only inside a variant or a kernel")
  end
  local value = look_up(class, precision, key)
  if not noted[key] then
    noted[key] = true
    reads[#reads + 1] = { key = key, value = value }
  end
  return value
end

---@param class_name? string Nil for the op's own expressions.
---@param precision_name? string
---@param storage string
function M.begin(class_name, precision_name, storage)
  class = class_name and require("classes." .. class_name)
  precision, M.storage, reads, noted, linked = precision_name, storage, {}, {}, false
end

---@return {key: string, value: any}[]
function M.reads() return reads end

---Notes what an earlier build read, whose result this one takes.
---@param earlier {key: string, value: any}[]
function M.read_again(earlier)
  for _, item in ipairs(earlier) do
    read(item.key)
  end
end

---@param earlier {key: string, value: any}[]
---@param class_name string
---@param precision_name string
---@return boolean
function M.agrees(earlier, class_name, precision_name)
  local policy = require("classes." .. class_name)
  for _, item in ipairs(earlier) do
    if look_up(policy, precision_name, item.key) ~= item.value then return false end
  end
  return true
end

---@type kiln.Class
M.class = setmetatable({}, {
  __index = function(_, key)
    local value = read(key)
    if value == nil then error(("the class has no field '%s'"):format(key)) end
    return value
  end,
})

---Calls a function with `f16` taken for `mixed`. Linked code is expanded so: it gets its producer's
---sum unrounded, and only its result must fit a half.
---@generic T
---@param action fun(...): T
---@param ... any
---@return T
function M.as_linked(action, ...)
  local before = linked
  linked = true
  local result = action(...)
  linked = before
  return result
end

---@return string
function M.precision()
  local name = read("#precision")
  return linked and name == "f16" and "mixed" or name
end

---@return kiln.Type
function M.flt()
  if linked or not read("#f16") then return types.all.float end
  native.need("fp16")
  return types.all.half
end

---Whether the kernel may hold values of type half.
---@return boolean
function M.has_half() return not linked and native.declares("fp16") or M.flt() == types.all.half end

---The type that values of a stored type are held in.
---@param element kiln.Type
---@param governed? boolean By the precision.
---@return kiln.Type
function M.compute(element, governed)
  if element.bits == 64 then native.need("int64") end
  if element ~= types.all.half then return element end
  if governed then return M.flt() end
  return M.has_half() and element or types.all.float
end

return M
