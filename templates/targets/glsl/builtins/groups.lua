-- Built-ins of work-items, work-groups and sub-groups.

local convert = require("targets.glsl.convert")
local types = require("targets.glsl.types")
local unit = require("targets.glsl.unit")
local values = require("targets.glsl.values")

local all = types.all

local M = { named = {}, patterns = {} }

M.items = "(gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z)"

-- A dispatch may be split, so GLSL's own numbers are those within a part.
local axes = {
  get_global_id = "(gl_GlobalInvocationID + kiln_first_group.xyz * gl_WorkGroupSize)",
  get_group_id = "(gl_WorkGroupID + kiln_first_group.xyz)",
  get_local_id = "gl_LocalInvocationID",
  get_global_offset = "uvec3(0u)",
  get_global_size = "(kiln_group_count.xyz * gl_WorkGroupSize)",
  get_num_groups = "kiln_group_count.xyz",
  get_local_size = "gl_WorkGroupSize",
  get_enqueued_local_size = "gl_WorkGroupSize",
}

---@param name string
---@return string
local function along_axes(name)
  unit.counts_groups = unit.counts_groups or axes[name]:find("count") ~= nil
  return axes[name]
end

---@type kiln.glsl.Builtin
local function on_axis(T, arguments, name)
  local axis = arguments[1].numbers and arguments[1].numbers[1]
  if axis and axis < 3 then
    local number = values.swizzle(values.new(all.uint3, along_axes(name)), { axis })
    -- A grid has 31 bits, which only its size can pass, by being rounded up to whole groups.
    number.natural = name ~= "get_global_size"
    return number
  end
  return values.helper(name, T, arguments, function()
    local past = (name:find("_id") or name:find("offset")) and "0u" or "1u"
    return values.new(T, "(a < 3u ? %s[a] : %s)", along_axes(name), past)
  end)
end
for name in pairs(axes) do
  M.named[name] = on_axis
end

---@type kiln.glsl.Builtin
function M.named.get_work_dim(T) return values.literal(T, 3) end

---@type kiln.glsl.Builtin
function M.named.get_local_linear_id(T) return values.new(T, "gl_LocalInvocationIndex") end

---@type kiln.glsl.Builtin
function M.named.get_global_linear_id(T, arguments, name)
  return values.helper(name, T, arguments, function()
    local form = "uvec3 id = %s, size = %s;\nreturn (id.z * size.y + id.y) * size.x + id.x;"
    return form:format(along_axes("get_global_id"), along_axes("get_global_size"))
  end)
end

---@param flags? kiln.glsl.Value
---@return boolean Whether they may ask for more than local memory.
local function is_global(flags)
  local wider = not (flags and flags.numbers and flags.numbers[1] & ~1 == 0)
  unit.coherent = unit.coherent or wider
  return wider
end

---@type kiln.glsl.Builtin
function M.named.barrier(T, arguments, name)
  local waits_for_copy = name == "wait_group_events"
  local global = waits_for_copy and unit.coherent or not waits_for_copy and is_global(arguments[1])
  if global then return values.after({ "groupMemoryBarrier()" }, values.new(T, "barrier()")) end
  if unit.vulkan then return values.new(T, "barrier()") end
  -- A barrier orders local memory, but early texts of GLSL ES 3.10 denied it. On NVIDIA's driver,
  -- which does not need the fence, that would wait for every load that is on its way.
  return values.helper("barrier", T, {}, function()
    return "#ifndef GL_NV_gpu_shader5\nmemoryBarrierShared();\n#endif\nbarrier();"
  end)
end
M.named.work_group_barrier, M.named.wait_group_events = M.named.barrier, M.named.barrier

---@type kiln.glsl.Builtin
function M.named.mem_fence(T, arguments)
  return values.new(T, is_global(arguments[1]) and "memoryBarrier()" or "memoryBarrierShared()")
end
M.named.read_mem_fence, M.named.write_mem_fence = M.named.mem_fence, M.named.mem_fence

---@param part string
local function use_subgroups(part)
  if not unit.has("subgroups") then unit.refuse("sub-groups need 'needs: [subgroups]'") end
  unit.extensions["GL_KHR_shader_subgroup_" .. part] = true
end

local items_left = M.items .. " - gl_SubgroupID * gl_SubgroupSize"
for name, code in pairs({
  get_max_sub_group_size = "gl_SubgroupSize",
  get_sub_group_size = ("min(gl_SubgroupSize, %s)"):format(items_left),
  get_num_sub_groups = "gl_NumSubgroups",
  get_enqueued_num_sub_groups = "gl_NumSubgroups",
  get_sub_group_id = "gl_SubgroupID",
  get_sub_group_local_id = "gl_SubgroupInvocationID",
  sub_group_barrier = "subgroupBarrier()",
}) do
  M.named[name] = function(T, arguments)
    use_subgroups("basic")
    if arguments[1] then is_global(arguments[1]) end
    return values.new(T, code)
  end
end

---@param word string
---@return string
local function capital(word) return (word:gsub("^.", string.upper)) end

---@type kiln.glsl.Builtin
local function vote(_, arguments, verb)
  use_subgroups("vote")
  return convert.flag(("subgroup%s(%s)"):format(capital(verb), convert.truth(arguments[1])))
end

---Halves go as floats, which spares a feature.
---@param name string
---@param T kiln.glsl.Type
---@param value kiln.glsl.Value
---@param lane? kiln.glsl.Value
---@return kiln.glsl.Value
local function exchange(name, T, value, lane)
  local wide = T.real and types.vector(all.float, T.lanes) or T
  local made = values.call(wide, name, { convert.to(wide, value), lane })
  return T.real and convert.to(T, made) or convert.wrap(T, made.code)
end

---@type kiln.glsl.Builtin
function M.named.sub_group_broadcast(T, arguments, name)
  use_subgroups("shuffle")
  local function shuffle(...) return exchange("subgroupShuffle", ...) end
  return values.by_parts(name, T, arguments, shuffle)
end

---@type kiln.glsl.Builtin
local function combine(T, arguments, scan, verb)
  use_subgroups("arithmetic")
  if T.bits == 64 or (scan == "exclusive" and verb ~= "add" and not T.real and T.bits < 32) then
    unit.refuse("sub-groups cannot combine %s so", T.name)
  end
  local name = "subgroup" .. capital(scan == "reduce" and "" or scan) .. capital(verb)
  return exchange(name, T, arguments[1])
end

M.patterns = {
  { "^sub_group_(a[nl][yl])$", vote },
  { "^sub_group_(reduce)_(%l+)$", combine },
  { "^sub_group_scan_(%l+)_(%l+)$", combine },
}

return M
