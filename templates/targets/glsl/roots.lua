-- Roots: the memory that pointers point into. Each is an array of words at the shader's top level,
-- which a private variable can be too, since OpenCL C has no recursion. How a root is declared is
-- settled last, by how it was used, so code reaches it only through functions.

local unit = require("targets.glsl.unit")

local M = {}

---@class kiln.glsl.Root: kiln.glsl.Holder
---@field name string
---@field written string Its name in OpenCL C.
---@field space "buffer"|"shared"|"private"
---@field bytes? integer|string
---@field binding? integer
---@field words? integer[] Its contents, if it is a constant.
---@field reads table<integer, boolean> By their bytes,
---@field writes table<integer, boolean> which may be fewer than a word's here.
---@field atomic? boolean
---@field matrices? boolean

local vectors = { [4] = "uint", [8] = "uvec2", [16] = "uvec4" }

---@param name string
---@param space "buffer"|"shared"|"private"
---@param bytes? integer|string
---@return kiln.glsl.Root
function M.new(name, space, bytes)
  local written = name:gsub("^args_", "args.")
  local root = { name = unit.name(name), written = written, space = space, bytes = bytes }
  root.reads, root.writes = {}, {}
  unit.roots[#unit.roots + 1] = root
  return root
end

---The function that takes an index in units of `size`, and gives those words.
---@param root kiln.glsl.Root
---@param size integer
---@return string
function M.reader(root, size)
  root.reads[size] = true
  return ("kiln_read%d_%s"):format(size, root.name)
end

---The function that takes such an index and such words, or the bits of less than a word.
---@param root kiln.glsl.Root
---@param size integer
---@return string
function M.writer(root, size)
  if root.words then unit.refuse("'%s' is a constant", root.written) end
  root.writes[size] = true
  return ("kiln_write%d_%s"):format(size, root.name)
end

---A word, for an atomic function.
---@param root kiln.glsl.Root
---@param index string
---@return string
function M.word(root, index)
  root.atomic = true
  return ("%s_x4[%s]"):format(root.name, index)
end

---Macros, for a cooperative matrix: an array, and how many of its elements make 16 bytes.
---@param root kiln.glsl.Root
---@param writes boolean
---@return string array, string scale
function M.array(root, writes)
  root.matrices, root[writes and "writes" or "reads"][16] = true, true
  return "kiln_array_" .. root.name, "kiln_scale_" .. root.name
end

---The sizes of the elements that the root is best declared with, in rising order.
---@param root kiln.glsl.Root
---@return integer[]
local function views_of(root)
  local by_words, sizes = root.atomic or root.writes[1] or root.writes[2] or root.words, {}
  for _, size in ipairs({ 4, 8, 16 }) do
    if root.reads[size] or root.writes[size] or (size == 4 and by_words) then
      sizes[#sizes + 1] = size
    end
  end
  if root.space == "buffer" then return sizes end
  -- Only a buffer can be declared twice. Wide accesses matter in local memory, and in registers
  -- it matters more that no lane is chosen at run time.
  return { sizes[root.space == "shared" and not by_words and #sizes or 1] }
end

---@param root kiln.glsl.Root
---@param size integer
---@return string
local function declare_view(root, size)
  local name = ("%s_x%d"):format(root.name, size)
  local element = vectors[size] or ("uint%d_t"):format(8 * size)
  if root.space == "buffer" then
    local written = root.atomic or next(root.writes)
    local qualifier = not written and "readonly " or unit.coherent and "coherent " or ""
    return ("layout(std430, binding = %d) %sbuffer %s_block { %s %s[]; };\n"):format(
      root.binding,
      qualifier,
      name,
      element,
      name
    )
  elseif root.words then
    local words = table.concat(root.words, "u, "):gsub(("[^ ]+ "):rep(8), "%0\n  ")
    return ("const uint %s[] = uint[](\n  %su);\n"):format(name, words)
  end
  local length = type(root.bytes) == "string" and ("(%s + %d) / %d"):format(root.bytes, size - 1, size)
    or (root.bytes + size - 1) // size
  return ("%s%s %s[%s];\n"):format(root.space == "shared" and "shared " or "", element, name, length)
end

---The words of element `i` of that size, in a view of another.
---@param root kiln.glsl.Root
---@param size integer
---@param view integer
---@return string[]
local function words_of(root, size, view)
  local words, count, held = {}, size // 4, view // 4
  for word = 0, count - 1 do
    local at = count == 1 and "i" or ("(%d * i + %d)"):format(count, word)
    words[word + 1] = held == 1 and ("%s_x4[%s]"):format(root.name, at)
      or ("%s_x%d[%s >> %d][%s & %d]"):format(root.name, view, at, held // 2, at, held - 1)
  end
  return words
end

---@param root kiln.glsl.Root
---@param size integer Less than a word, which other work-items may be writing too.
---@return string
local function write_bits(root, size)
  local word = ("%s_x4[i >> %d]"):format(root.name, 3 - size)
  local shift = ("(i & %d) * %d"):format(4 // size - 1, 8 * size)
  if root.space == "private" then
    return ("%s = bitfieldInsert(%s, v, %s, %d);"):format(word, word, shift, 8 * size)
  end
  local atomic = ("atomicAnd(%s, bitfieldInsert(~0u, v, %s, %d));\n  atomicOr(%s, v << %s);"):format(
    word,
    shift,
    8 * size,
    word,
    shift
  )
  if root.space == "shared" or not unit.vulkan then return "\n  " .. atomic .. "\n" end
  local plain = ("%s_x%d[i] = uint%d_t(v);"):format(root.name, size, 8 * size)
  return ("\n#ifdef KILN_NARROW\n  %s\n#else\n  %s\n#endif\n"):format(plain, atomic)
end

---@param root kiln.glsl.Root
---@param size integer
---@param views integer[]
---@return string read, string write
local function access(root, size, views)
  if size < 4 then return "", write_bits(root, size) end
  for _, view in ipairs(views) do
    local element = ("%s_x%d[i]"):format(root.name, size)
    if view == size then return element, element .. " = v;" end
  end
  local words = words_of(root, size, views[1])
  local read = ("%s(%s)"):format(vectors[size], table.concat(words, ", "))
  for i, word in ipairs(words) do
    words[i] = ("%s = v%s;"):format(word, size == 4 and "" or "." .. ("xyzw"):sub(i, i))
  end
  return read, table.concat(words, " ")
end

---@param root kiln.glsl.Root
---@param views integer[]
---@return string
local function declare(root, views)
  local lines = {}
  for i, view in ipairs(views) do
    lines[i] = declare_view(root, view)
  end
  if root.matrices then
    local name, view = root.name, views[#views]
    lines[#lines + 1] = ("#define kiln_array_%s %s_x%d\n"):format(name, name, view)
    lines[#lines + 1] = ("#define kiln_scale_%s %du\n"):format(name, 16 // view)
  end
  for _, size in ipairs({ 1, 2, 4, 8, 16 }) do
    if size < 4 and root.writes[size] and root.space == "buffer" and unit.vulkan then
      lines[#lines + 1] = ("#ifdef KILN_NARROW\n%s#endif\n"):format(declare_view(root, size))
    end
    if root.reads[size] or root.writes[size] then
      local T, read, write = vectors[size] or "uint", access(root, size, views)
      lines[#lines + 1] = root.reads[size]
        and ("%s %s(int i) { return %s; }\n"):format(T, M.reader(root, size), read)
      lines[#lines + 1] = root.writes[size]
        and ("void %s(int i, %s v) { %s }\n"):format(M.writer(root, size), T, write)
    end
  end
  return table.concat(lines)
end

---@return string code, integer shared_bytes
function M.declare_all()
  local parts, blocks, shared = {}, 0, 0
  for _, root in ipairs(unit.roots) do
    if root.space == "buffer" then blocks = blocks + #views_of(root) end
  end
  for _, root in ipairs(unit.roots) do
    local views = views_of(root)
    local code = declare(root, views)
    -- In GLES each view counts as a block, and a device need only have four.
    if #views > 1 and blocks > 4 and not unit.vulkan then
      code = ("#if KILN_BLOCKS >= %d\n%s#else\n%s#endif\n"):format(blocks, code, declare(root, { 4 }))
    end
    if root.space == "shared" and views[1] and math.type(root.bytes) then
      shared = shared + (root.bytes + views[1] - 1) // views[1] * views[1]
    end
    parts[#parts + 1] = code ~= "" and code or nil
  end
  return table.concat(parts, "\n"), shared
end

return M
