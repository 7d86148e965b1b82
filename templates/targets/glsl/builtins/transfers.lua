-- Built-ins that read and write memory: vectors, halves, atomics and a group's copies.

local convert = require("targets.glsl.convert")
local groups = require("targets.glsl.builtins.groups")
local memory = require("targets.glsl.memory")
local numbers = require("targets.glsl.builtins.numbers")
local operators = require("targets.glsl.operators")
local pointers = require("targets.glsl.pointers")
local roots = require("targets.glsl.roots")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local all = types.all

local M = { named = {}, patterns = {} }

---Where vload and vstore work. Halves are there as their bits.
---@param T kiln.glsl.Type
---@param count kiln.glsl.Value
---@param pointer kiln.glsl.Value
---@param kind string What follows the verb in the name.
---@return kiln.glsl.Value pointer, integer alignment
local function locate(T, count, pointer, kind)
  local stored = kind:find("half") and types.vector(all.ushort, T.lanes) or T
  local aligned = kind:find("^a")
  local moved = pointers.add(pointer, count, aligned and stored.size // stored.lane.size or T.lanes)
  return pointers.cast(stored, moved), aligned and stored.size or stored.lane.size
end

---@type kiln.glsl.Builtin
local function load(T, arguments, kind)
  local loaded = memory.load(locate(T, arguments[1], arguments[2], kind))
  if not kind:find("half") then return loaded end
  local function widen(part, bits) return values.from_library(part, "from_half", bits) end
  return values.by_parts("from_half", T, { loaded }, widen, 1)
end

---@type kiln.glsl.Builtin
local function store(T, arguments, kind)
  local value = arguments[1]
  local pointer, alignment = locate(value.type, arguments[2], arguments[3], kind)
  if kind:find("half") then value = numbers.half_bits(value, kind:match("_rt.$") or "") end
  return values.new(T, memory.store(pointer, value, alignment))
end

local atomics = {
  add = "atomicAdd(%s, b)",
  sub = "atomicAdd(%s, 0u - b)",
  inc = "atomicAdd(%s, 1u)",
  dec = "atomicAdd(%s, ~0u)",
  xchg = "atomicExchange(%s, b)",
  cmpxchg = "atomicCompSwap(%s, b, c)",
  min = "atomicMin(%s, b)",
  max = "atomicMax(%s, b)",
  ["and"] = "atomicAnd(%s, b)",
  ["or"] = "atomicOr(%s, b)",
  xor = "atomicXor(%s, b)",
}

-- Roots hold unsigned words, so signed ones are compared here.
local signed_extreme = [[
for (uint seen = atomicOr(WORD, 0u);;) {
  uint now = atomicCompSwap(WORD, seen, uint(%s(int(seen), int(b))));
  if (now == seen) return now;
  seen = now;
}]]

---@type kiln.glsl.Builtin
local function atomic(T, arguments, verb)
  if not atomics[verb] or T.bits ~= 32 then unit.refuse("there is no such atomic function") end
  local root, words = pointers.root(arguments[1]), { pointers.index(arguments[1], 4) }
  for i = 2, #arguments do
    words[i] = convert.bits(all.uint, arguments[i])
  end
  local loops, word = T.signed and verb:find("^m"), roots.word(root, "a")
  local what = ("atomic_%s%s_%s"):format(loops and "signed_" or "", verb, root.name)
  unit.coherent = true
  local before = values.helper(what, all.uint, words, function()
    if loops then return (signed_extreme:format(verb):gsub("WORD", word)) end
    return values.new(all.uint, atomics[verb], word)
  end)
  return convert.bits(T, before)
end

---The group's work-items share the copy, which is done at once.
---@type kiln.glsl.Builtin
local function copy(T, arguments)
  local to, from, count = table.unpack(arguments)
  local stride = #arguments == 5 and arguments[4] or values.literal(all.uint, 1)
  local target, size = pointers.root(to), to.type.of.alignment
  local what = ("copy_%s_%s_%s"):format(to.type.of.name, target.name, pointers.root(from).name)
  local given = { pointers.index(to, size), pointers.index(from, size), count, stride }
  unit.coherent = unit.coherent or target.space == "buffer"
  return values.helper(what, T, given, function(_, _, _, d)
    local near = values.named(all.uint, "i")
    local far, inward = operators.binary("*", near, d), target.space == "shared"
    local value = memory.load(pointers.add(pointers.at(from, "b", size), inward and far or near))
    return ("for (uint i = gl_LocalInvocationIndex; i < c; i += %s) %s;\nreturn 0;"):format(
      groups.items,
      memory.store(pointers.add(pointers.at(to, "a", size), inward and near or far), value)
    )
  end)
end
M.named.async_work_group_copy, M.named.async_work_group_strided_copy = copy, copy

---@type kiln.glsl.Builtin
function M.named.prefetch(T) return values.new(T, "0") end

M.patterns = { { "^vload(.+)", load }, { "^vstore(.+)", store }, { "^atomi?c?_(%l+)$", atomic } }

return M
