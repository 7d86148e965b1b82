-- Declares each root by how it was used, with the functions through which code reaches it.

local roots = require("targets.glsl.roots")
local unit = require("targets.glsl.unit")

local M = {}

local vectors = { [4] = "uint", [8] = "uvec2", [16] = "uvec4" }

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
  -- it matters more that no lane is chosen at run time. NVIDIA's GLES would branch to choose one.
  local widest = root.space == "shared" and unit.vulkan and not by_words
  return { sizes[widest and #sizes or 1] }
end

---@param root kiln.glsl.Root
---@return boolean
local function is_looked_up(root)
  return unit.vulkan
    and root.words ~= nil
    and root.indexed == true
    and root.bytes > roots.SHORT_TABLE
end

local look_up = [[
uint kiln_look_up_NAME(int i) {
  uint word;
  if (kiln_lavapipe) {
    uvec4 four = uvec4(0u);
    switch (i >> 2) {
CASES    }
    word = four[i & 3];
  } else {
    word = NAME_x4[i];
  }
  return word;
}
]]

---glslang copies a constant array to index it. A GPU's compiler is expected to undo that. Lavapipe
---makes the copy for each look-up, and stalls in compiling a long one, so it gets a switch.
---@param root kiln.glsl.Root
---@return string
local function define_look_up(root)
  local cases, words = {}, assert(root.words)
  for i = 0, #words // 4 - 1 do
    local four = table.concat(words, "u, ", 4 * i + 1, 4 * i + 4)
    cases[i + 1] = ("    case %d: four = uvec4(%su); break;\n"):format(i, four)
  end
  local constant = "layout(constant_id = 1000) const bool kiln_lavapipe = false;\n"
  local text = look_up:gsub("%u+", { NAME = root.name, CASES = table.concat(cases) })
  return unit.is_new(constant) and constant .. text or text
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
    local block = ("%s_block { %s %s[]; }"):format(name, element, name)
    return ("layout(std430, binding = %d) %sbuffer %s;\n"):format(root.binding, qualifier, block)
  elseif root.words then
    local words = table.concat(root.words, "u, "):gsub(("[^ ]+ "):rep(8), "%0\n  ")
    return ("const uint %s[] = uint[](\n  %su);\n"):format(name, words)
  end
  local bytes, space = root.bytes, root.space == "shared" and "shared " or ""
  if type(bytes) == "string" then
    return ("%s%s %s[(%s + %d) / %d];\n"):format(space, element, name, bytes, size - 1, size)
  end
  local count, names = (bytes + 15) // 16 * 16 // size, {}
  if root.indexed then return ("%s%s %s[%d];\n"):format(space, element, name, count) end
  for _, used in ipairs(root.accessors) do
    for i = used.at * used.size // size, (used.at + 1) * used.size // size - 1 do
      names[i] = ("%s %s_%d;\n"):format(element, name, i)
    end
  end
  local lines = {}
  for _, line in pairs(names) do
    lines[#lines + 1] = line
  end
  return table.concat(lines)
end

---@param root kiln.glsl.Root
---@param view integer
---@param at integer|string
---@return string
local function element_of(root, view, at)
  if root.space == "shared" then
    at = ("(%s) + %s"):format(at, view == 16 and "n" or 16 // view .. " * n")
  end
  if type(at) == "string" and is_looked_up(root) then
    return ("kiln_look_up_%s(%s)"):format(root.name, at)
  end
  return ((root.indexed or root.words) and "%s_x%d[%s]" or "%s_x%d_%s"):format(root.name, view, at)
end

---The words of an element, in a view of another size.
---@param root kiln.glsl.Root
---@param used kiln.glsl.Accessor
---@param view integer
---@return string[]
local function words_of(root, used, view)
  local words, count, held = {}, used.size // 4, view // 4
  for i = 1, count do
    local at = used.at and used.at * count + i - 1
    local code = count == 1 and "i" or ("(%d * i + %d)"):format(count, i - 1)
    words[i] = held == 1 and element_of(root, 4, at or code)
      or element_of(root, view, at and at // held or ("%s >> %d"):format(code, held // 2))
        .. ("[%s & %d]"):format(at or code, held - 1)
  end
  return words
end

---@param root kiln.glsl.Root
---@param size integer Less than a word, which other work-items may be writing too.
---@return string
local function write_bits(root, size)
  local word = ("%s_x4[i >> %d]"):format(root.name, 3 - size)
  local shift = ("(i & %d) * %d"):format(4 // size - 1, 8 * size)
  local clear = ("atomicAnd(%s, bitfieldInsert(~0u, v, %s, %d));"):format(word, shift, 8 * size)
  local atomic = ("%s\n  atomicOr(%s, v << %s);"):format(clear, word, shift)
  if root.space == "shared" or not unit.vulkan then return "\n  " .. atomic .. "\n" end
  local plain = ("%s_x%d[i] = uint%d_t(v);"):format(root.name, size, 8 * size)
  return ("\n#ifdef KILN_NARROW\n  %s\n#else\n  %s\n#endif\n"):format(plain, atomic)
end

---@param root kiln.glsl.Root
---@param used kiln.glsl.Accessor
---@param views integer[]
---@return string read, string write
local function access(root, used, views)
  local size = used.size
  if size < 4 then return "", write_bits(root, size) end
  for _, view in ipairs(views) do
    local element = view == size and element_of(root, size, used.at or "i")
    if element then return element, element .. " = v;" end
  end
  local words = words_of(root, used, views[1])
  local read = ("%s(%s)"):format(vectors[size], table.concat(words, ", "))
  for i, word in ipairs(words) do
    words[i] = ("%s = v%s;"):format(word, size == 4 and "" or "." .. ("xyzw"):sub(i, i))
  end
  return read, table.concat(words, " ")
end

---@param root kiln.glsl.Root
---@param used kiln.glsl.Accessor
---@param views integer[]
---@return string
local function define_accessor(root, used, views)
  local name, T, read, write = used.name, vectors[used.size] or "uint", access(root, used, views)
  local index = root.space == "shared" and "int i, int n" or "int i"
  if used.verb == "reads" then
    if used.at then return ("#define %s %s\n"):format(name, read) end
    return ("%s %s(%s) { return %s; }\n"):format(T, name, index, read)
  elseif used.at and used.size == views[1] then
    return ("#define %s(v) (%s = (v))\n"):format(name, read)
  end
  return ("void %s(%s%s v) { %s }\n"):format(name, used.at and "" or index .. ", ", T, write)
end

---@param root kiln.glsl.Root
---@param views integer[]
---@return string
local function declare(root, views)
  local lines = {}
  for i, view in ipairs(views) do
    lines[i] = declare_view(root, view)
  end
  if is_looked_up(root) then lines[#lines + 1] = define_look_up(root) end
  if root.matrices then
    local name, view = root.name, views[#views]
    lines[#lines + 1] = ("#define kiln_array_%s %s_x%d\n"):format(name, name, view)
    lines[#lines + 1] = ("#define kiln_scale_%s %du\n"):format(name, 16 // view)
  end
  for _, used in ipairs(root.accessors) do
    if used.size < 4 and root.space == "buffer" and unit.vulkan then
      lines[#lines + 1] = ("#ifdef KILN_NARROW\n%s#endif\n"):format(declare_view(root, used.size))
    end
    lines[#lines + 1] = define_accessor(root, used, views)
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
      local by_words = declare(root, { 4 })
      code = ("#if KILN_BLOCKS >= %d\n%s#else\n%s#endif\n"):format(blocks, code, by_words)
    end
    if root.space == "shared" and views[1] and math.type(root.bytes) then
      shared = shared + (root.bytes + 15) // 16 * 16
    end
    parts[#parts + 1] = code ~= "" and code or nil
  end
  return table.concat(parts, "\n"), shared
end

return M
