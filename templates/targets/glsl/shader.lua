-- Translates a kernel's typed tree into a compute shader, in GLSL ES 3.10 or in Vulkan's dialect.
-- This is what the generator calls. kiln_table.h describes the interface that a shader has.

local functions = require("targets.glsl.functions")
local images = require("targets.glsl.builtins.images")
local pointers = require("targets.glsl.pointers")
local roots = require("targets.glsl.roots")
local storage = require("targets.glsl.storage")
local survey = require("targets.glsl.survey")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")

local M = { types = types.all }

-- The flags of a kiln_shader.
local COUNTS_GROUPS, UNIFORM_BUFFER, STORES_8, STORES_16, HALF_SUMS = 1, 2, 4, 8, 16
local PUSHED_VECTORS = 8 -- What every Vulkan device has room for.

---@class kiln.glsl.Shader
---@field [integer] {kind: string, binding: integer} Its resources.
---@field version string The first line.
---@field code string
---@field flags integer
---@field vector_count integer
---@field shared_bytes integer
---@field matrix integer[]

---What the kernel's parameters become.
---@class kiln.glsl.Interface
---@field arguments kiln.glsl.Value[]
---@field vectors kiln.glsl.Value[]
---@field images kiln.glsl.Image[]
---@field constants string[] Declarations of those that prepare sets.

---@param kernel kiln.glsl.Binding
---@param shader kiln.glsl.Shader Gets the resources.
---@param optional integer
---@return kiln.glsl.Interface
local function bind_parameters(kernel, shader, optional)
  local made, counts = { arguments = {}, vectors = {}, images = {}, constants = {} }, {}
  ---@param kind string
  ---@return integer
  local function bind(kind)
    local units = kind:match("^%l+")
    counts[units] = (counts[units] or -1) + 1
    shader[#shader + 1] = { kind = kind, binding = unit.vulkan and #shader or counts[units] }
    return shader[#shader].binding
  end
  for i, T in ipairs(kernel.form) do
    local name, value = kernel[i].name, nil
    if T.kind == "pointer" then
      local bytes = T.shared and "KILN_BYTES_" .. i - 1 or nil
      local root = roots.new(name, bytes and "shared" or "buffer", bytes)
      root.optional = optional >> math.min(i - 1, 63) & 1 == 1
      root.binding, value = bind(root.space), pointers.new(T.of, root, { constant = 0 })
      made.constants[#made.constants + 1] = bytes
        and ("layout(constant_id = %d) const int %s = 16;\n"):format(i + 2, bytes)
    elseif T.kind == "image" then
      local image = images.new(unit.name(name), T, i - 1)
      image.binding, made.images[#made.images + 1] = bind(image.resource), image
      value = { type = T, code = image.name, image = image, fixed = true }
    elseif name:find("^kiln_[if]%d+$") then
      value = { type = T, code = name, simple = true, fixed = true }
      made.vectors[#made.vectors + 1] = value
    else
      unit.refuse("'%s' must be a pointer or an image", name:gsub("^args_", "args."))
    end
    made.arguments[i] = value
  end
  return made
end

---@param vectors kiln.glsl.Value[]
---@param shader kiln.glsl.Shader
---@return string
local function declare_uniforms(vectors, shader)
  local all = { { type = types.all.uint4, code = "kiln_first_group" } }
  all[2] = unit.counts_groups and { type = types.all.uint4, code = "kiln_group_count" } or nil
  local leading, lines = #all, {}
  table.move(vectors, 1, #vectors, leading + 1, all)
  shader.vector_count, shader.flags = #vectors, unit.counts_groups and COUNTS_GROUPS or 0
  for i, vector in ipairs(all) do
    local T = vector.type
    local from_bits = T.real and "uintBitsToFloat" or T.native
    lines[i] = unit.vulkan and ("  %s %s;\n"):format(T.native, vector.code)
      or ("#define %s %s(kiln_uniforms[%d])\n"):format(vector.code, from_bits, i - 1)
  end
  if not unit.vulkan then
    return ("uniform uvec4 kiln_uniforms[%d];\n%s"):format(#all, table.concat(lines))
  elseif #all > PUSHED_VECTORS then
    shader.flags = shader.flags | UNIFORM_BUFFER
    local second_block = ("};\nlayout(std140, binding = %d) uniform kiln_packed {\n"):format(
      #shader
    )
    table.insert(lines, leading + 1, second_block)
  end
  return ("layout(push_constant) uniform kiln_pushed {\n%s};\n"):format(table.concat(lines))
end

---@param shader kiln.glsl.Shader
---@return string
local function narrow_extensions(shader)
  for _, root in ipairs(unit.vulkan and unit.roots or {}) do
    local writes = root.space == "buffer" and root.writes or {}
    shader.flags = shader.flags | (writes[1] and STORES_8 or 0) | (writes[2] and STORES_16 or 0)
  end
  local form = "#ifdef KILN_NARROW\n#extension GL_EXT_shader_%dbit_storage : require\n#endif\n"
  return (shader.flags & STORES_8 ~= 0 and form:format(8) or "")
    .. (shader.flags & STORES_16 ~= 0 and form:format(16) or "")
end

local gles_head = [[
#ifdef GL_EXT_gpu_shader5
#extension GL_EXT_gpu_shader5 : enable
#define KILN_PRECISE precise
#else
#define KILN_PRECISE
#define fma(a, b, c) ((a) * (b) + (c))
#endif
precision highp float;
precision highp int;
layout(local_size_x = KILN_GROUP_X, local_size_y = KILN_GROUP_Y, local_size_z = KILN_GROUP_Z) in;
]]

local vulkan_head = [[
#define KILN_PRECISE precise
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
]]

---@param kernel kiln.glsl.Binding
---@param optional integer
---@return kiln.glsl.Shader
local function translate(kernel, optional)
  local shader = { version = unit.vulkan and "#version 450\n" or "#version 310 es\n" }
  survey.binding(kernel)
  local interface = bind_parameters(kernel, shader, optional)
  local main = functions.main(kernel, interface.arguments)

  local bound = { declare_uniforms(interface.vectors, shader) }
  for _, image in ipairs(interface.images) do
    bound[#bound + 1] = images.declare(image)
  end
  local head = {}
  for extension in pairs(unit.extensions) do
    head[#head + 1] = ("#extension %s : require\n"):format(extension)
  end
  head[#head + 1] = narrow_extensions(shader)
  head[#head + 1] = unit.vulkan and vulkan_head .. table.concat(interface.constants) or gles_head
  local memory, shared_bytes = storage.declare_all()
  local parts = { table.concat(head), table.concat(bound), table.concat(unit.structs), memory }
  table.move(unit.definitions, 1, #unit.definitions, #parts + 1, parts)
  shader.code = table.concat(parts, "\n"):gsub("\n\n\n+", "\n\n") .. "\n" .. main
  shader.shared_bytes = math.min(shared_bytes, 0x7fffffff)
  shader.matrix = unit.matrix or {}
  if unit.half_sums then shader.flags = shader.flags | HALF_SUMS end
  return shader
end

---@param kernel kiln.glsl.Binding
---@param backend "gles"|"vulkan"
---@param optional integer A bit for each parameter that may be null.
---@return kiln.glsl.Shader|{refusal: string, at: integer}
function M.translate(kernel, backend, optional)
  unit.begin(backend == "vulkan")
  local ok, result = pcall(translate, kernel, optional)
  if not ok and type(result) ~= "table" then error(result, 0) end
  return result
end

return M
