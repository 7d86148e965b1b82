-- Images. Texels are fetched whole, and what a sampler asks for is done in code, so a back end
-- binds no sampler state and any format of texture serves.

local convert = require("targets.glsl.convert")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local all = types.all

local M = { named = {}, patterns = {} }

---@class kiln.glsl.Image
---@field name string
---@field type kiln.glsl.Type
---@field slot integer
---@field resource string Its kiln_resource_kind.
---@field binding? integer
---@field shape string As in GLSL's names of types.
---@field rank integer Of its coordinates.
---@field texel? kiln.glsl.Type
---@field used? boolean

local shapes = {
  image1d_buffer_t = { "Buffer", 1 },
  image2d_t = { "2D", 2 },
  image2d_array_t = { "2DArray", 3 },
  image3d_t = { "3D", 3 },
}

-- The flags of a sampler, as builtins.txt has them.
local NORMALISED, ADDRESS, LINEAR = 1, 14, 32
local NONE, BORDER, REPEAT, MIRROR = 0, 4, 6, 8

---@param name string
---@param T kiln.glsl.Type
---@param slot integer
---@return kiln.glsl.Image
function M.new(name, T, slot)
  local shape, rank = table.unpack(shapes[T.name] or unit.refuse("there is no %s", T.name))
  if T.reads and T.writes and not unit.has("read_write_images") then
    unit.refuse("an image cannot be both read and written")
  end
  local resource = (T.writes and "image" or "texture") .. (rank == 1 and "_buffer" or "")
  return { name = name, type = T, slot = slot, resource = resource, shape = shape, rank = rank }
end

---@param image kiln.glsl.Image
---@return string
function M.declare(image)
  if not image.used then return "" end
  local T, layout = image.type, "binding = " .. image.binding
  local prefix = (image.texel or all.float4).native:sub(1, -5)
  local kind = T.writes and "image" or unit.vulkan and "texture" or "sampler"
  if unit.vulkan then
    unit.extensions.GL_EXT_samplerless_texture_functions = true
    if T.reads and T.writes then unit.extensions.GL_EXT_shader_image_load_formatted = true end
  else
    if T.writes then layout = ("%s, KILN_FORMAT_%d"):format(layout, image.slot) end
    if image.rank == 1 then unit.extensions.GL_EXT_texture_buffer = true end
  end
  local access = T.writes and not T.reads and "writeonly " or ""
  local form = "layout(%s) %suniform highp %s%s%s %s;\n"
  return form:format(layout, access, prefix, kind, image.shape, image.name)
end

---@param value kiln.glsl.Value
---@param texel? kiln.glsl.Type
---@return kiln.glsl.Image
local function use(value, texel)
  local image = assert(value.image)
  texel = texel and texel.real and all.float4 or texel
  if texel and (image.texel or texel) ~= texel then
    unit.refuse("an image has one type of texel")
  end
  image.used, image.texel = true, image.texel or texel
  return image
end

---@param image kiln.glsl.Image
---@return kiln.glsl.Value
local function size_of(image)
  local form = image.type.writes and "imageSize(%s)"
    or image.rank == 1 and "textureSize(%s)"
    or "textureSize(%s, 0)"
  return values.new(types.vector(all.int, image.rank), form, image.name)
end

---@param image kiln.glsl.Image
---@param at kiln.glsl.Value
---@return kiln.glsl.Value
local function trim(image, at) return values.swizzle(at, values.range(0, image.rank)) end

---@param image kiln.glsl.Image
---@param at kiln.glsl.Value
---@return kiln.glsl.Value
local function fetch(image, at)
  local form = image.type.writes and "imageLoad(%s, %s)"
    or image.rank == 1 and "texelFetch(%s, %s)"
    or "texelFetch(%s, %s, 0)"
  return values.new(image.texel, form, image.name, values.bare(at.code))
end

---@param image kiln.glsl.Image
---@param at kiln.glsl.Value Whole numbers, which may be outside.
---@param address integer
---@return kiln.glsl.Value
local function fetch_anywhere(image, at, address)
  if address == NONE then return fetch(image, at) end
  return values.helper(("fetch%d_%s"):format(address, image.name), image.texel, { at }, function(a)
    local V, layered = a.type.native, image.shape == "2DArray"
    local lines = { ("%s size = %s;"):format(V, size_of(image).code) }
    lines[2] = layered and "a.z = clamp(a.z, 0, size.z - 1);" or nil
    if address == BORDER then
      local form = "if (any(greaterThanEqual(uvec%d(a), uvec%d(size)))) return %s;"
      lines[#lines + 1] = form:format(image.rank, image.rank, values.zero(image.texel).code)
    else
      lines[#lines + 1] = address == REPEAT and "a = (a + size) % size;"
        or ("a = clamp(a, %s(0), size - 1);"):format(V)
    end
    return ("%s\nreturn %s;"):format(table.concat(lines, "\n"), fetch(image, a).code)
  end)
end

---The blend of the texels from `corner` on, by the weights `t`.
---@param image kiln.glsl.Image
---@param address integer
---@param steps integer[] From the corner, along the last axes.
---@return string
local function blend(image, address, steps)
  local axis = image.rank - #steps
  if axis == 0 then
    local T = types.vector(all.int, image.rank)
    local at = values.new(T, "(corner + %s(%s))", T.native, table.concat(steps, ", "))
    return fetch_anywhere(image, at, address).code
  end
  local near = blend(image, address, { 0, table.unpack(steps) })
  if axis == 3 and image.shape == "2DArray" then return near end
  local far = blend(image, address, { 1, table.unpack(steps) })
  return ("mix(%s, %s, t.%s)"):format(near, far, ("xyz"):sub(axis, axis))
end

---@param image kiln.glsl.Image
---@param at kiln.glsl.Value Floats.
---@param flags integer
---@return kiln.glsl.Value
local function sample(image, at, flags)
  return values.helper(("sample%d_%s"):format(flags, image.name), image.texel, { at }, function(a)
    local V, address, linear = a.type.native, flags & ADDRESS, flags & LINEAR ~= 0
    local wrapped = address == REPEAT and "fract(a)"
      or address == MIRROR and "abs(a - 2.0 * roundEven(0.5 * a))"
      or "a"
    local scale = flags & NORMALISED ~= 0 and (" * %s(%s)"):format(V, size_of(image).code) or ""
    local lines = { ("%s at = %s%s%s;"):format(V, wrapped, scale, linear and " - 0.5" or "") }
    lines[2] = image.shape == "2DArray" and "at.z = roundEven(a.z);" or nil
    lines[#lines + 1] = ("i%s corner = i%s(floor(at));\n%s t = fract(at);"):format(V, V, V)
    local corner = values.named(types.vector(all.int, image.rank), "corner")
    -- A filter reaches past the edge, if only with a weight of zero.
    local result = linear and blend(image, address == NONE and BORDER or address, {})
      or fetch_anywhere(image, corner, address).code
    return ("%s\nreturn %s;"):format(table.concat(lines, "\n"), result)
  end)
end

---@type kiln.glsl.Builtin
local function read(T, arguments)
  local image, sampler = use(arguments[1], T), arguments[3] and arguments[2]
  local at = trim(image, arguments[#arguments])
  if sampler and not sampler.numbers then unit.refuse("a sampler must be a constant") end
  local flags = sampler and sampler.numbers[1] or NONE
  if at.type.real then return convert.to(T, sample(image, at, flags)) end
  return convert.to(T, fetch_anywhere(image, at, flags & ADDRESS))
end

---@type kiln.glsl.Builtin
local function write(T, arguments)
  local image = use(arguments[1], arguments[3].type)
  local texel = convert.to(image.texel, arguments[3])
  return values.call(T, "imageStore", { arguments[1], trim(image, arguments[2]), texel })
end

for name, axis in pairs({ width = 0, height = 1, depth = 2, array_size = 2 }) do
  M.named["get_image_" .. name] = function(T, arguments)
    return convert.to(T, values.swizzle(size_of(use(arguments[1])), { axis }))
  end
end

---@type kiln.glsl.Builtin
function M.named.get_image_dim(T, arguments)
  return values.new(T, T.lanes == 2 and "%s.xy" or "ivec4(%s, 0)", size_of(use(arguments[1])).code)
end

M.patterns = { { "^read_image%l+$", read }, { "^write_image%l+$", write } }

return M
