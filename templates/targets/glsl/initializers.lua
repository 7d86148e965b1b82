-- Initializers in braces: which part each item is for, and the value or the stores that they make.

local holders = require("targets.glsl.holders")
local places = require("targets.glsl.places")
local pointers = require("targets.glsl.pointers")
local roots = require("targets.glsl.roots")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local M = {}

---A value, or else one of these for each part that is given. Those of a union count its members.
---@alias kiln.glsl.Contents {value: kiln.glsl.Value?, [integer]: kiln.glsl.Contents}

---@alias kiln.glsl.Evaluate fun(node: kiln.glsl.Node): kiln.glsl.Value

---@param T kiln.glsl.Type
---@return boolean
local function has_parts(T) return T.kind == "array" or T.kind == "record" end

---@param T kiln.glsl.Type
---@param i integer
---@return kiln.glsl.Type?
local function part_type(T, i)
  if T.kind == "array" then return i <= T.length and T.of or nil end
  return T.members[i] and T.members[i].type
end

---@param T kiln.glsl.Type
---@param step kiln.glsl.Node
---@return integer
local function designate(T, step)
  if step.kind == "index" then
    return (step[1].value or unit.refuse("this index must be known at build time")) + 1
  end
  for i, member in ipairs(T.members) do
    if member.name == step.text then return i end
  end
  return unit.refuse("'%s' cannot be designated here", step.text)
end

---Items that wait for their parts.
---@class kiln.glsl.Items
---@field list kiln.glsl.Node[]
---@field next integer
---@field evaluate kiln.glsl.Evaluate

---@type fun(items: kiln.glsl.Items, T: kiln.glsl.Type, braced: boolean): kiln.glsl.Contents
local fill_parts

---@param items kiln.glsl.Items
---@param T kiln.glsl.Type
---@return kiln.glsl.Contents
local function fill_one(items, T)
  local item = items.list[items.next]
  local is_whole = item.type == T or (item.kind == "list" and item.type.kind == T.kind)
  if has_parts(T) and not is_whole then return fill_parts(items, T, false) end
  items.next = items.next + 1
  return M.read(T, item, items.evaluate)
end

function fill_parts(items, T, braced)
  local contents, i = {}, 1
  while items.list[items.next] do
    local item = items.list[items.next]
    if item.kind == "designated" and braced then
      local within, inner = contents, T
      i = designate(T, item[2])
      local at = i
      for step = 3, #item do
        within[at] = within[at] or {}
        within, inner = within[at], part_type(inner, at) or inner
        at = designate(inner, item[step])
      end
      local own = { list = { item[1] }, next = 1, evaluate = items.evaluate }
      within[at] = fill_one(own, part_type(inner, at) or unit.refuse("this is past the end"))
      items.next = items.next + 1
      local after = items.list[items.next]
      local is_inner = #item > 2 or within[at][1] and item[1].kind ~= "list"
      if is_inner and after and after.kind ~= "designated" then
        unit.refuse("an item after an inner designator needs one of its own")
      end
    else
      local part = item.kind ~= "designated" and not (T.union and i > 1) and part_type(T, i)
      if not part then break end
      contents[i] = fill_one(items, part)
    end
    i = i + 1
  end
  return contents
end

---@param T kiln.glsl.Type
---@param node kiln.glsl.Node
---@param evaluate kiln.glsl.Evaluate
---@return kiln.glsl.Contents
function M.read(T, node, evaluate)
  if node.kind ~= "list" then return { value = places.fit(T, evaluate(node)) } end
  if has_parts(T) then
    return fill_parts({ list = node, next = 1, evaluate = evaluate }, T, true)
  end
  if not node[1] then return { value = values.zero(T) } end
  if not T.lanes or T.lanes == 1 then return M.read(T, node[1], evaluate) end
  local parts = {}
  for i, item in ipairs(node) do
    parts[i] = places.fit(types.vector(T, item.type.lanes), evaluate(item))
  end
  return { value = values.construct(T, parts) }
end

---@param T kiln.glsl.Type
---@param contents kiln.glsl.Contents?
---@param holder kiln.glsl.Holder
---@return kiln.glsl.Value value, boolean constant To GLSL.
function M.value(T, contents, holder)
  if not contents or not next(contents) then return values.zero(T), true end
  local value = contents.value
  if value then
    holders.hold(holder, value)
    return value, value.numbers ~= nil and not value.code:find("BitsTo")
  end
  local parts, constant = {}, true
  for i, member in ipairs(types.members(T)) do
    local known
    parts[i], known =
      M.value(member.type, contents[i], T.of and holder or holders.of_member(holder, member))
    constant = constant and known
  end
  return values.call(T, types.spell(T), parts), constant
end

---Adds the effects that fill a variable part by part, as glslang constructs no arrays of matrices.
---@param effects string[]
---@param place kiln.glsl.Place
---@param contents kiln.glsl.Contents?
---@return string[] effects
function M.assign(effects, place, contents)
  local T = place.type
  if types.matrix_use(T) or not types.holds_matrix(T) or contents and contents.value then
    places.store(effects, place, (M.value(T, contents, place.holder or {})))
    return effects
  end
  for i, member in ipairs(types.members(T)) do
    local part = T.of and places.element(place, values.literal(types.all.int, i - 1))
    M.assign(effects, part or places.member(place, member), contents and contents[i])
  end
  return effects
end

---Calls `visit` with the place of each value. False if some part has none.
---@param place kiln.glsl.Place
---@param contents kiln.glsl.Contents
---@param visit fun(place: kiln.glsl.Place, value: kiln.glsl.Value)
---@return boolean
local function each(place, contents, visit)
  if contents.value then return visit(place, contents.value) or true end
  local T, count, whole = place.type, 0, true
  for i, part in pairs(contents) do
    local inner = T.of and places.element(place, values.literal(types.all.int, i - 1))
      or places.member(place, T.members[i])
    count, whole = count + 1, each(inner, part, visit) and whole
  end
  return whole and not T.union and count == (T.length or #T.members)
end

---The effects that fill a root of its own.
---@param place kiln.glsl.Place
---@param contents kiln.glsl.Contents
---@return string[]
function M.stores(place, contents)
  local effects, root = {}, pointers.root(place.pointer)
  if each(place, contents, function(...) places.store(effects, ...) end) then return effects end
  local step = math.max(4, math.min(place.type.alignment, 16))
  local zero = values.zero(types.vector(types.all.uint, step // 4))
  local clear = values.helper("clear_" .. root.name, types.all.void, {}, function()
    local count, lines = (place.type.size + step - 1) // step, {}
    if count > 256 then
      local store = roots.write(root, step, values.named(types.all.int, "i"), zero.code)
      return ("for (int i = 0; i < %d; i++) %s;"):format(count, store)
    end
    for i = 1, count do
      lines[i] = roots.write(root, step, values.literal(types.all.int, i - 1), zero.code) .. ";"
    end
    return table.concat(lines, "\n")
  end)
  return { clear.code, table.unpack(effects) }
end

---The words of such a root, if all are known.
---@param place kiln.glsl.Place
---@param contents kiln.glsl.Contents
---@return integer[]?
function M.words(place, contents)
  local words, known = {}, true
  for i = 1, (place.type.size + 15) // 16 * 4 do
    words[i] = 0
  end
  each(place, contents, function(part, value)
    local T, at = part.type, part.pointer.offset.constant
    known = known and value.numbers ~= nil and T.lane ~= types.all.half
    for _, number in ipairs(known and value.numbers or {}) do
      local bytes = string.pack(T.real and "<f" or "<i8", number)
      for _, byte in ipairs({ bytes:byte(1, T.lane.size) }) do
        words[at // 4 + 1], at = words[at // 4 + 1] | byte << at % 4 * 8, at + 1
      end
    end
  end)
  return known and words or nil
end

return M
