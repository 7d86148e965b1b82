-- What surrounds a body: pragmas, the signature, and the code that finds its grid position.

local code = require("lang.code")
local native = require("native")
local objects = require("objects")
local target = require("lang.target")

local M = {}

local extensions = {
  fp16 = "cl_khr_fp16",
  fp64 = "cl_khr_fp64",
  images_3d = "cl_khr_3d_image_writes",
  intel_subgroups = "cl_intel_subgroups",
  arm_dot8 = "cl_arm_integer_dot_product_int8",
  arm_dot8_accumulate = "cl_arm_integer_dot_product_accumulate_int8",
}

---@class kiln.GridAxis
---@field name string
---@field start string|integer
---@field count string|integer
---@field step string|integer

---@param axes kiln.GridAxis[]
---@param guarded boolean
---@return string
function M.grid(axes, guarded)
  local tests, lines = {}, {}
  -- Axes of one item at the end cost no division.
  local last = #axes
  while guarded and last > 3 and axes[last].count == 1 do
    last = last - 1
  end
  for i, axis in ipairs(axes) do
    local item = ("(int)get_global_id(%d)"):format(i - 1)
    if i < 3 or i == 3 and last == 3 then
      tests[i] = ("get_global_id(%d) >= (size_t)%s"):format(i - 1, axis.count)
    elseif i <= last then
      -- The third dimension counts through all the other axes.
      if i == 3 then lines[#lines + 1] = "uint kiln_rest = get_global_id(2);" end
      item = i == last and "(int)kiln_rest"
        or ("(int)(%s)"):format(code.remainder("kiln_rest", axis.count == 0 and 1 or axis.count))
      if i == last and guarded then
        lines[#lines + 1] = ("if (kiln_rest >= (uint)%s) return;"):format(axis.count)
      end
    end
    if guarded and axis.count == 1 then item = "0" end
    local position = code.sum(tostring(axis.start), code.times(item, tostring(axis.step)))
    lines[#lines + 1] = ("int %s = %s;"):format(axis.name, position)
    if i >= 3 and i < last and axis.count ~= 0 and axis.count ~= 1 then
      lines[#lines + 1] = ("kiln_rest /= %s;"):format(axis.count)
    end
  end
  local guard = guarded and ("if (%s) return;"):format(table.concat(tests, " || "))
  return code.lines(guard, table.unpack(lines)) .. "\n"
end

---A kernel parameter: an object, or a vector with the names of its lanes as its items.
---@alias kiln.Parameter {object: string?, vector: string?, [integer]: string}

---@param parameters kiln.Parameter[]
---@return string[] plain, string[] attributed, string[] names, string[] defines
local function declare(parameters)
  local plain, attributed, names, defines, counts = {}, {}, {}, {}, {}
  for i, parameter in ipairs(parameters) do
    local attributes = {}
    if parameter.object then
      local object = objects.get(parameter.object)
      plain[i], names[i] = objects.types[object.kind].declare(object), object.handle
      attributes = object.keys.attributes or attributes
    else
      local vector = parameter.vector --[[@as string]]
      names[i] = ("kiln_%s%d"):format(vector:sub(1, 1), counts[vector] or 0)
      plain[i], counts[vector] = vector .. " " .. names[i], (counts[vector] or 0) + 1
      for lane, name in ipairs(parameter) do
        defines[#defines + 1] = ("#define %s %s.%s"):format(
          name,
          names[i],
          ("xyzw"):sub(lane, lane)
        )
      end
    end
    local listed = type(attributes) == "table" and table.concat(attributes, ", ") or attributes
    attributed[i] = listed == "" and plain[i] or ("%s __attribute__((%s))"):format(plain[i], listed)
  end
  return plain, attributed, names, defines
end

---@class kiln.KernelParts
---@field name string
---@field parameters kiln.Parameter[]
---@field definitions string
---@field body string
---@field attributes? string Those that the spec gives, parted by commas.
---@field workgroup? integer[] If it is exact, and known.
---@field words table<string, boolean> Those of Kiln's own macros that it uses.

---@param parts kiln.KernelParts
---@return string
function M.assemble(parts)
  local plain, attributed, names, defines = declare(parts.parameters)
  local head, attributes = {}, {}
  for feature in native.needs():gmatch("%S+") do
    head[#head + 1] = extensions[feature]
      and ("#pragma OPENCL EXTENSION %s : enable"):format(extensions[feature])
    if feature == "subgroups" then
      -- They are core in newer versions, where the pragma would be a warning.
      head[#head + 1] =
        "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif"
    elseif feature == "subgroup_size_16" then
      attributes[#attributes + 1] = "__attribute__((intel_reqd_sub_group_size(16)))"
    end
  end
  if parts.workgroup and target.class.required_workgroup then
    attributes[#attributes + 1] = ("__attribute__((reqd_work_group_size(%s)))"):format(
      table.concat(parts.workgroup, ", ")
    )
  end
  attributes[#attributes + 1] = parts.attributes and "__attribute__((" .. parts.attributes .. "))"
  local words = parts.words
  local macros = code.lines(
    table.concat(head, "\n"),
    table.concat(defines, "\n"),
    words.KILN_INLINE and "#define KILN_INLINE __attribute__((always_inline))",
    words.KILN_PARAMS
      and "#define KILN_PARAMS " .. (#plain > 0 and table.concat(plain, ", ") or "int kiln_none"),
    words.KILN_ARGS and "#define KILN_ARGS " .. (#names > 0 and table.concat(names, ", ") or "0")
  )
  local signature = ("__kernel void %s(%s)"):format(
    parts.name,
    #plain > 0 and table.concat(attributed, ", ") or "void"
  )
  return ("%s%s%s\n{\n%s}\n"):format(
    macros == "" and "" or macros .. "\n\n",
    parts.definitions,
    code.lines(table.concat(attributes, " "), signature),
    parts.body
  )
end

return M
