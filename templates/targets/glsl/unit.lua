-- The shader that is being written: its names, and its text so far.

local library = require("targets.glsl.library")
local native = require("native")

---@class kiln.glsl.Unit
---@field vulkan boolean
---@field at integer The origin of what is being translated.
---@field extensions table<string, boolean>
---@field structs string[]
---@field definitions string[] Each comes after those that it uses.
---@field startup string[] Statements for the start of `main`.
---@field roots kiln.glsl.Root[]
---@field rounds integer Of loops that were written out.
---@field counts_groups boolean
---@field matrix? integer[] M, N and K, if it has cooperative matrices.
---@field half_sums? boolean It converts their sums to halves, or from them.
---@field coherent boolean Work-items may read each other's writes to buffers.
local M = {}

local counts = {} ---@type table<string, integer>
local made = {} ---@type table<any, any>
local temporaries = {} ---@type string[]

---@param vulkan boolean
function M.begin(vulkan)
  M.vulkan, M.at, M.counts_groups, M.coherent = vulkan, 0, false, false
  M.extensions, M.structs, M.definitions, M.startup, M.roots = {}, {}, {}, {}, {}
  M.matrix, M.half_sums = nil, nil
  counts, made, M.rounds = {}, {}, 0
end

---Whether the variant needs the feature, and so the device has it.
---@param feature string
---@return boolean
function M.has(feature)
  local needs = " " .. native.needs() .. " "
  return needs:find(" " .. feature .. " ") ~= nil
end

---Gives up on this kernel. The message follows "in GLSL, ".
---@param message string
---@param ... any
---@return any
function M.refuse(message, ...) error({ refusal = message:format(...), at = M.at }) end

---A name of its own. No word that GLSL has or reserves ends as these do.
---@param wish string
---@return string
function M.name(wish)
  local stem = wish:sub(1, 60):gsub("[^%w]+", "_"):gsub("^_?[gG][lL]%f[_%z]", "l"):gsub("_$", "")
  counts[stem] = (counts[stem] or 0) + 1
  return stem .. "_" .. counts[stem]
end

---What `make` gave when this key was first asked for.
---@generic T
---@param key any
---@param make fun(): T
---@return T
function M.once(key, make)
  if made[key] == nil then made[key] = make() or false end
  return made[key]
end

---True only the first time that this key is asked for.
---@param key any
---@return boolean
function M.is_new(key)
  local known = made[key]
  made[key] = true
  return not known
end

---@param text string
function M.define(text) M.definitions[#M.definitions + 1] = text end

---Defines a function of the library, with those that it calls. False if there is none.
---@param name string
---@return boolean
function M.import(name)
  return M.once(name, function()
    local text = library.find(name)
    if not text then return false end
    for word in text:gmatch("%f[%w_]kiln_[%w_]+") do
      if word ~= name and library.find(word) then M.import(word) end
    end
    if M.vulkan and text:find("spirv_") then M.extensions.GL_EXT_spirv_intrinsics = true end
    M.define(text:match("^%s*(.-)%s*$") .. "\n")
    return true
  end)
end

---What goes before a loop that is to be unrolled. GLES has no way to ask.
---@return string
function M.unroll()
  if not M.vulkan then return "" end
  M.extensions.GL_EXT_control_flow_attributes = true
  return "[[unroll]] "
end

---Declares a variable at the top of the function that is being written.
---@param spelt string Its type.
---@return string
function M.temporary(spelt)
  local name = M.name("kiln_t")
  temporaries[#temporaries + 1] = ("  %s %s;\n"):format(spelt, name)
  return name
end

---The text of a function, whose indented lines `body` gives.
---@param head string
---@param body fun(): string
---@return string
function M.function_text(head, body)
  local outer = temporaries
  temporaries = {}
  local lines = body()
  local text = ("%s {\n%s%s}\n"):format(head, table.concat(temporaries), lines)
  temporaries = outer
  return text
end

return M
