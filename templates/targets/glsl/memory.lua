-- Loads and stores of any type through a pointer, in the widest words that its alignment allows.

local convert = require("targets.glsl.convert")
local operators = require("targets.glsl.operators")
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
  if T == all.bool then return all.uchar end
  return (T.kind == "pointer" or T.kind == "event") and all.int or nil
end

---The bytes of each access, and for a number those of the whole.
---@param T kiln.glsl.Type
---@param pointer kiln.glsl.Value
---@param alignment? integer
---@return integer step, integer? whole
local function step_of(T, pointer, alignment)
  if not T.lanes then return T.alignment end
  local whole = T.lanes * T.lane.size
  local step = math.min(pointers.alignment(pointer, alignment or T.alignment), whole & -whole)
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

---Calls a helper that works at the pointer. Into a variable, it is one for each known place.
---@param verb string
---@param result kiln.glsl.Type
---@param pointer kiln.glsl.Value
---@param step integer What the pointer is aligned to.
---@param body fun(start: kiln.glsl.Value, value: kiln.glsl.Value): (kiln.glsl.Value|string)
---@param value? kiln.glsl.Value
---@return kiln.glsl.Value
local function helper(verb, result, pointer, step, body, value)
  local root, index = pointers.root(pointer), pointers.index(pointer, step)
  local what = ("%s%d_%s"):format(verb, step, root.name)
  if index.numbers and root.space == "private" then
    local function at_place(a) return body(pointer, a) end
    return values.helper(what .. "_" .. index.numbers[1], result, { value }, at_place)
  end
  local function at_index(a, b) return body(pointers.at(pointer, a.code, step), b) end
  return values.helper(what, result, { index, value }, at_index)
end

---@param pointer kiln.glsl.Value
---@param step integer
---@return kiln.glsl.Index
local function locate(pointer, step)
  if pointers.root(pointer).space ~= "shared" or step < 4 then
    return pointers.index(pointer, step)
  end
  local base, bytes = pointers.split(pointer)
  return { code = pointers.index(base, step).code, vectors = bytes // 16 }
end

---For what is less than a word: the index of its word, and its first bit there.
---@param pointer kiln.glsl.Value
---@param size integer
---@return kiln.glsl.Value word, string bit
local function within_word(pointer, size)
  local index = pointers.index(pointer, size)
  local lane = operators.binary("&", index, values.literal(all.int, 4 // size - 1))
  local word = operators.binary(">>", index, values.literal(all.int, 3 - size))
  return word, lane.code .. " * " .. 8 * size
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
  local step, whole = step_of(T, pointer, alignment)
  if step == whole and step >= 4 then
    ---@param index kiln.glsl.Index
    ---@return kiln.glsl.Value
    local function read(index)
      local words = types.vector(all.uint, step // 4)
      return convert.bits(T, values.new(words, roots.read(root, step, index)))
    end
    local index = locate(pointer, step)
    local value = read(index)
    if root.space == "buffer" and T.native and T.bits < 64 then
      function value.only_if(test)
        return read({ code = ("(%s ? %s : 0)"):format(test, index.code) })
      end
    end
    return value
  end
  return helper("load", T, pointer, step, function(start)
    if step == whole then
      local word, bit = within_word(start, step)
      local bits = ("bitfieldExtract(%s, %s, %d)"):format(roots.read(root, 4, word), bit, T.bits)
      return convert.bits(T, values.new(types.integer(T, false), bits))
    end
    local loaded = {}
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
    local own
    if T.lanes then
      local lanes = part.type.lanes
      own = values.swizzle(value, values.range((i - 1) * lanes, lanes))
    else
      local selector = T.of and "[" .. i - 1 .. "]" or "." .. types.field(part)
      own = values.named(part.type, value.code .. selector)
    end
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
  local step, whole = step_of(T, pointer, alignment)
  if step == whole then
    local bits = step < 4 and types.integer(T, false) or types.vector(all.uint, step // 4)
    value = convert.bits(bits, value)
    if step >= 4 or root.space ~= "private" then
      return roots.write(root, step, locate(pointer, step), values.bare(value.code))
    end
  end
  return helper("store", all.void, pointer, step, function(start, own)
    if step == whole then
      local word, bit = within_word(start, step)
      local form = "bitfieldInsert(%s, %s, %s, %d)"
      local changed = form:format(roots.read(root, 4, word), own.code, bit, T.bits)
      return roots.write(root, 4, word, changed) .. ";"
    end
    local parts = store_parts(start, own, step)
    if step >= 4 or not whole or whole % 4 ~= 0 or root.space == "private" then return parts end
    -- Whole words need no atomics.
    local word, bit = within_word(start, step)
    local words = M.store(pointers.at(start, word.code, 4), own, 4)
    return ("if (%s == 0) { %s; return; }\n%s"):format(bit, words, parts)
  end, value).code
end

return M
