-- Loads and stores of any type through a pointer, in the widest words that its alignment allows.

local convert = require("targets.glsl.convert")
local pointers = require("targets.glsl.pointers")
local roots = require("targets.glsl.roots")
local types = require("targets.glsl.types")
local values = require("targets.glsl.values")

local M = {}

local all = types.all

---The numbers that stand for other scalars in memory.
---@param T kiln.glsl.Type
---@return kiln.glsl.Type?
local function stand_in(T)
  return T == all.bool and all.uchar or (T.kind == "pointer" or T.kind == "event") and all.int or nil
end

---The bytes of each access to a number.
---@param T kiln.glsl.Type
---@param pointer kiln.glsl.Value
---@param alignment integer
---@return integer step, integer whole
local function step_of(T, pointer, alignment)
  local whole = T.lanes * T.lane.size
  local step = math.min(pointers.alignment(pointer, alignment), whole & -whole)
  return step < 4 and T.lane.size or step, whole
end

---What is moved one by one, where a whole value cannot be.
---@param T kiln.glsl.Type
---@param step integer
---@return kiln.glsl.Member[]
local function parts_of(T, step)
  if not T.lanes then return types.members(T) end
  local parts = {}
  for i = 1, T.lanes * T.lane.size // step do
    parts[i] = { offset = (i - 1) * step, type = types.vector(T, step // T.lane.size) }
  end
  return parts
end

---@param pointer kiln.glsl.Value
---@param alignment? integer What it is sure to have. By default, its target's.
---@return kiln.glsl.Value
function M.load(pointer, alignment)
  local T, root = pointer.type.of, pointers.root(pointer)
  if stand_in(T) then
    local number = M.load(pointers.cast(stand_in(T) or T, pointer))
    return T == all.bool and convert.to(T, number) or values.new(T, number.code)
  end
  local step, whole = T.alignment, nil
  if T.lanes then
    step, whole = step_of(T, pointer, alignment or T.alignment)
  end
  local index = pointers.index(pointer, step)
  if step == whole and step >= 4 then
    local words = values.call(types.vector(all.uint, step // 4), roots.reader(root, step), { index })
    return convert.bits(T, words)
  end
  return values.helper(("load%d_%s"):format(step, root.name), T, { index }, function()
    if step == whole then
      local form = "bitfieldExtract(%s(a >> %d), (a & %d) * %d, %d)"
      local bits = form:format(roots.reader(root, 4), 3 - step, 4 // step - 1, T.bits, T.bits)
      return convert.bits(T, values.new(types.integer(T, false), bits))
    end
    local start, loaded = pointers.at(pointer, "a", step), {}
    for i, part in ipairs(parts_of(T, step)) do
      loaded[i] = M.load(pointers.cast(part.type, start, part.offset))
    end
    return T.lanes and values.construct(T, loaded) or values.call(T, types.spell(T), loaded)
  end)
end

---@param start kiln.glsl.Value
---@param value kiln.glsl.Value Simple.
---@param step integer
---@return string
local function store_parts(start, value, step)
  local T, lines = value.type, {}
  for i, part in ipairs(parts_of(T, step)) do
    local own = T.lanes and values.swizzle(value, values.range((i - 1) * part.type.lanes, part.type.lanes))
      or values.named(part.type, value.code .. (T.of and "[" .. i - 1 .. "]" or "." .. types.field(part)))
    lines[i] = M.store(pointers.cast(part.type, start, part.offset), own) .. ";"
  end
  return table.concat(lines, "\n")
end

---@param pointer kiln.glsl.Value
---@param value kiln.glsl.Value Of the type that it points to.
---@param alignment? integer
---@return string An effect.
function M.store(pointer, value, alignment)
  local T, root = pointer.type.of, pointers.root(pointer)
  local number = stand_in(T)
  if number then
    value = T == all.bool and convert.to(number, value) or values.new(number, value.code)
    return M.store(pointers.cast(number, pointer), value)
  end
  local step, whole = T.alignment, nil
  if T.lanes then
    step, whole = step_of(T, pointer, alignment or T.alignment)
  end
  local index = pointers.index(pointer, step)
  if step == whole then
    local bits = step < 4 and types.integer(T, false) or types.vector(all.uint, step // 4)
    return values.call(all.void, roots.writer(root, step), { index, convert.bits(bits, value) }).code
  end
  return values.helper(("store%d_%s"):format(step, root.name), all.void, { index, value }, function(_, b)
    local parts = store_parts(pointers.at(pointer, "a", step), b, step)
    if step >= 4 or not whole or whole % 4 ~= 0 then return parts end
    -- Whole words need no atomics.
    local words = M.store(pointers.at(pointer, ("(a >> %d)"):format(3 - step), 4), b, 4)
    return ("if ((a & %d) == 0) { %s; return; }\n%s"):format(4 // step - 1, words, parts)
  end).code
end

return M
