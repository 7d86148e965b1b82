-- Holders: what keeps a pointer at run time, as a variable or a function's result does. Only the
-- offset is kept, so each has one root throughout. A variable has one for each member of its
-- structs that is a pointer.

local unit = require("targets.glsl.unit")

local M = {}

---@param T kiln.glsl.Type
---@return kiln.glsl.Type
local function element_of(T) return T.kind == "array" and element_of(T.of) or T end

---The members that are pointers or arrays of them, at any depth.
---@param T kiln.glsl.Type
---@param found kiln.glsl.Member[]
---@return kiln.glsl.Member[] found
local function pointer_members(T, found)
  for _, member in ipairs(element_of(T).members or {}) do
    if element_of(member.type).kind == "pointer" then found[#found + 1] = member end
    pointer_members(member.type, found)
  end
  return found
end

---@param holder kiln.glsl.Holder A variable's.
---@param member kiln.glsl.Member
---@return kiln.glsl.Holder
function M.of_member(holder, member)
  if element_of(member.type).kind ~= "pointer" then return holder end
  holder.members = holder.members or {}
  holder.members[member] = holder.members[member] or {}
  return holder.members[member]
end

---@param holder kiln.glsl.Holder
---@param root kiln.glsl.Root?
local function aim(holder, root)
  local before = holder.target
  if not root then return end
  if before and before ~= root then
    unit.refuse(
      "a pointer needs one base, and this has '%s' and '%s'",
      before.written,
      root.written
    )
  elseif not before and holder.copied then
    unit.refuse("a pointer needs its base before it is copied")
  end
  holder.target, root.held = root, true
end

---Notes the roots of a value that goes into the holder.
---@param holder kiln.glsl.Holder
---@param value kiln.glsl.Value
function M.hold(holder, value)
  aim(holder, value.root)
  for i, member in ipairs(value.bases and pointer_members(value.type, {}) or {}) do
    aim(M.of_member(holder, member), value.bases[i].root)
  end
end

---Gives those roots to a value that comes out of it.
---@param holder kiln.glsl.Holder
---@param value kiln.glsl.Value
---@return kiln.glsl.Value value
function M.release(holder, value)
  if value.type.kind == "pointer" then
    value.root, holder.copied = holder.target, true
  end
  for i, member in ipairs(value.type.members and pointer_members(value.type, {}) or {}) do
    local own = M.of_member(holder, member)
    value.bases, own.copied = value.bases or {}, true
    value.bases[i] = { root = own.target }
  end
  return value
end

return M
