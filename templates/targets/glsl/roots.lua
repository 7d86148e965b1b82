-- Roots: the memory that pointers point into. Each is an array of words at the shader's top level,
-- which a private variable can be too, since OpenCL C has no recursion. How a root is declared is
-- settled last, in storage.lua, so code reaches it only through functions.

local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local M = {}

M.SHORT_TABLE = 128 -- Bytes. Every driver copes with a constant array of this size.

---@class kiln.glsl.Root: kiln.glsl.Holder
---@field name string
---@field written string Its name in OpenCL C.
---@field space "buffer"|"shared"|"private"
---@field bytes? integer|string
---@field binding? integer
---@field optional? boolean An argument that may be absent.
---@field held? boolean A holder has had a pointer into it, and might have null at other times.
---@field tested? boolean Some code counts on a pointer into it not being null.
---@field words? integer[] Its contents, if it is a constant.
---@field reads table<integer, boolean> By their bytes,
---@field writes table<integer, boolean> which may be fewer than a word's here.
---@field accessors kiln.glsl.Accessor[]
---@field indexed? boolean At a place that is not known. Else each element is a variable.
---@field atomic? boolean
---@field matrices? boolean

---In units of what is accessed. In local memory, so many `vectors` of 16 bytes come on top.
---@alias kiln.glsl.Index {code: string, numbers: number[]?, vectors: integer?}

---@alias kiln.glsl.Accessor {name: string, verb: string, size: integer, at: integer?}

---@param name string
---@param space "buffer"|"shared"|"private"
---@param bytes? integer|string
---@return kiln.glsl.Root
function M.new(name, space, bytes)
  local written = name:gsub("^args_", "args.")
  local root = { name = unit.name(name), written = written, space = space, bytes = bytes }
  root.reads, root.writes, root.accessors = {}, {}, {}
  unit.roots[#unit.roots + 1] = root
  return root
end

---@param root kiln.glsl.Root
---@param verb "reads"|"writes"
---@param size integer
---@param index kiln.glsl.Index
---@return string name, string? argument
local function accessor(root, verb, size, index)
  local at = root.space == "private" and index.numbers and index.numbers[1]
  -- One that is out of range may be in code that never runs.
  at = at and at % math.max(1, (root.bytes + size - 1) // size)
  local name = ("kiln_%s%d_%s%s"):format(verb:sub(1, -2), size, root.name, at and "_at" .. at or "")
  if unit.is_new(name) then
    table.insert(root.accessors, { name = name, verb = verb, size = size, at = at })
  end
  root[verb][size], root.indexed = true, root.indexed or not at
  if at then return name end
  local on_top = root.space == "shared" and ", " .. (index.vectors or 0) or ""
  return name, values.bare(index.code) .. on_top
end

---Code for the words at an index, which is in units of their size.
---@param root kiln.glsl.Root
---@param size integer
---@param index kiln.glsl.Index
---@return string
function M.read(root, size, index)
  local name, argument = accessor(root, "reads", size, index)
  return argument and ("%s(%s)"):format(name, argument) or name
end

---The effect that stores such words, or the bits of less than a word.
---@param root kiln.glsl.Root
---@param size integer
---@param index kiln.glsl.Index
---@param words string
---@return string
function M.write(root, size, index, words)
  if root.words then unit.refuse("'%s' is a constant", root.written) end
  local name, argument = accessor(root, "writes", size, index)
  return ("%s(%s%s)"):format(name, argument and argument .. ", " or "", words)
end

---A word, for an atomic function.
---@param root kiln.glsl.Root
---@param index string
---@return string
function M.word(root, index)
  root.atomic, root.indexed = true, true
  return ("%s_x4[%s]"):format(root.name, index)
end

---Macros, for a cooperative matrix: an array, and how many of its elements make 16 bytes.
---@param root kiln.glsl.Root
---@param writes boolean
---@return string array, string scale
function M.array(root, writes)
  root.matrices, root.indexed, root[writes and "writes" or "reads"][16] = true, true, true
  return "kiln_array_" .. root.name, "kiln_scale_" .. root.name
end

return M
