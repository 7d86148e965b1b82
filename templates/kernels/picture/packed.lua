-- Moves the elements of pixels that lie side by side in a dense picture, in wide accesses.
-- A CPU shuffles vectors of the picture's own type. A GPU's compiler would split those into bytes,
-- and GLES would store each by atomics, so there integers are parted from words and joined again.

local code = require("lang.code")
local memory = require("lang.memory")
local native = require("native")
local objects = require("objects")
local target = require("lang.target")
local types = require("lang.types")
local values = require("kernels.picture.values")

local M = {}

local WORD, WIDEST = 4, 16 -- Bytes.
-- With longer runs, the stores of neighbouring work-items lie too far apart for a GPU to join them.
local LONGEST_RUN = 32

---@return boolean
local function by_words() return target.class.gpu or native.backend() ~= "opencl" end

---@param name string
---@param bytes integer
---@return string expression
local function rows_aligned(name, bytes)
  local steps = "(@.strides[-3] | @.broadcast_strides[-4]) * @.element_size"
  local form = "@.alignment >= # && " .. steps .. " % # == 0"
  return (form:gsub("[@#]", { ["@"] = name, ["#"] = bytes }))
end

---The condition under which these pictures can be moved here.
---@param planes table<string, integer> The channels of each, by its name.
---@return string expression
function M.condition(planes)
  local terms = {}
  for name, channels in pairs(planes) do
    local form = "@.channels == # && @.strides[-2] == #"
      .. (channels > 1 and " && @.strides[-1] == 1" or "")
    terms[#terms + 1] = form:gsub("[@#]", { ["@"] = name, ["#"] = channels })
    terms[#terms + 1] = by_words() and rows_aligned(name, WORD) or nil
  end
  return table.concat(terms, " && ")
end

---The pixels that a work-item should take of each of these pictures.
---@param planes table<string, integer> As for `condition`.
---@return integer
function M.length(planes)
  local length = 16
  for name, channels in pairs(by_words() and planes or {}) do
    while length > 4 and length * channels * objects.get(name).stored.bits > 8 * LONGEST_RUN do
      length = length // 2
    end
  end
  return length
end

---A kernel's attribute. Without it Intel's CPU compiler would vectorise these vectors again.
---@return string
function M.hint() return by_words() and "vec_type_hint(uint4)" or "vec_type_hint(float16)" end

---@param picture kiln.Object
---@param count integer Of elements.
---@return boolean
function M.can_move(picture, count)
  local stored = picture.stored
  local known = stored.float or stored == types.all.uchar or stored == types.all.ushort
  return known and count * stored.bits % (8 * WORD) == 0
end

---@class kiln.PackedLayout
---@field memory kiln.Object What `lang.memory` is to take the picture for.
---@field held kiln.Type Of a lane.
---@field parts integer Elements in a lane.
---@field lanes integer Of one access.
---@field accesses integer

---@param picture kiln.Object
---@param count integer
---@return kiln.PackedLayout
local function layout_of(picture, count)
  local stored, unit = picture.stored, picture.stored
  if by_words() and not stored.float then unit = types.all.uint end
  local parts, lanes = unit.bits // stored.bits, by_words() and 8 * WIDEST // unit.bits or 16
  while count // parts % lanes ~= 0 do
    lanes = lanes // 2
  end
  return {
    memory = setmetatable({ stored = unit }, { __index = picture }),
    held = stored.float and types.all.float or unit,
    parts = parts,
    lanes = lanes,
    accesses = count // parts // lanes,
  }
end

---A block that makes each access, relying on the rows' alignment where they have it.
---@param picture kiln.Object
---@param layout kiln.PackedLayout
---@param at kiln.Position
---@param writing boolean
---@param access fun(i: integer, pointer: string, aligned: boolean): string
---@return string
local function each_access(picture, layout, at, writing, access)
  local index = code.sum(
    code.times(at.x, code.property(picture, "shape[-1]", "channels")),
    code.times(at.y, code.property(picture, "strides[-3]", "stride_y")),
    code.times(at.z, code.property(picture, "strides[-4]", "stride_z"))
  )
  local cast = ("(__global %s%s *)(%s)"):format(
    writing and "" or "const ",
    layout.memory.stored,
    memory.pointer(picture, "(" .. index .. ")")
  )
  ---@param aligned boolean
  ---@return string
  local function all(aligned)
    local lines = {}
    for i = 0, layout.accesses - 1 do
      lines[i + 1] = access(i, code.sum("p", tostring(i * layout.lanes)), aligned) .. ";"
    end
    return table.concat(lines, "\n")
  end
  local bytes = layout.lanes * layout.memory.stored.bits // 8
  local aligned = by_words() and code.uniform(rows_aligned(picture.name, bytes)) or "0"
  local either = "if (%s) {\n%s\n} else {\n%s\n}"
  return ("{\n%s\n%s\n}"):format(
    memory.declare_pointer(layout.memory, cast, writing),
    tonumber(aligned) and all(aligned == "1") or either:format(aligned, all(true), all(false))
  )
end

---A vector made of the lanes of up to four others, as a swizzle of each and a blend. From a list
---of those lanes a CPU's compiler would move each by itself.
---@param type kiln.Type
---@param lanes string[]
---@return string?
local function blended(type, lanes)
  local sources, result = {}, nil
  local signed = types.all[type.float and "int" or type.name:sub(2)]
  for _, lane in ipairs(lanes) do
    local name = lane:match("^([%w_]+)%.s%x$")
    if not name then return nil end
    if not sources[name] then sources[name], sources[#sources + 1] = true, name end
  end
  for _, name in ipairs(#sources <= 4 and sources or {}) do
    local digits, mask = {}, {}
    for i, lane in ipairs(lanes) do
      local digit = lane:match("^" .. name .. "%.s(%x)$")
      digits[i], mask[i] = digit or "0", digit and "-1" or "0"
    end
    local swizzle = name .. ".s" .. table.concat(digits)
    local chosen = ("(%s)(%s)"):format(signed:vector(#lanes), table.concat(mask, ","))
    result = result and ("(%s ? %s : %s)"):format(chosen, swizzle, result) or swizzle
  end
  return result
end

---@param type kiln.Type
---@param lanes string[]
---@return string
function M.vector(type, lanes)
  return #lanes >= 8 and not by_words() and blended(type, lanes)
    or ("(%s)(%s)"):format(type:vector(#lanes), table.concat(lanes, ", "))
end

---Loads `count` elements, into variables whose names start with `name`.
---@param picture kiln.Object
---@param name string
---@param at kiln.Position Of the first pixel.
---@param count integer
---@return string statements
---@return string[] elements
---@return kiln.Type # Of those.
function M.load(picture, name, at, count)
  local layout, names, elements = layout_of(picture, count), {}, {}
  picture.read = true
  for i = 0, count - 1 do
    local lane = i // layout.parts
    local variable = name .. lane // layout.lanes
    local element = layout.lanes > 1 and types.lane(variable, lane % layout.lanes) or variable
    if layout.parts > 1 then
      local shift = i % layout.parts * picture.stored.bits
      element = ("%s >> %d & %d"):format(element, shift, values.white(picture.stored))
    end
    names[lane // layout.lanes + 1], elements[i + 1] = variable, element
  end
  local loads = each_access(picture, layout, at, false, function(i, pointer, aligned)
    local loaded = memory.load(layout.memory, pointer, layout.held, layout.lanes, aligned)
    return names[i + 1] .. " = " .. loaded
  end)
  local declared = ("%s %s;\n"):format(layout.held:vector(layout.lanes), table.concat(names, ", "))
  return declared .. loads, elements, layout.held
end

---What `store` takes elements in.
---@param picture kiln.Object
---@return kiln.Type
function M.held(picture) return layout_of(picture, 16).held end

---@param picture kiln.Object
---@param elements string[] Of the type `held(picture)`.
---@param at kiln.Position
---@return string statements
function M.store(picture, elements, at)
  local layout, lines = layout_of(picture, #elements), {}
  picture.written = true
  for i = 0, layout.accesses - 1 do
    local terms = {}
    for part = 0, layout.parts - 1 do
      local lanes = {}
      for lane = 0, layout.lanes - 1 do
        lanes[lane + 1] = elements[(i * layout.lanes + lane) * layout.parts + part + 1]
      end
      local shift = part > 0 and " << " .. part * picture.stored.bits or ""
      terms[part + 1] = M.vector(layout.held, lanes) .. shift
    end
    local form = "const %s joined%d = %s;\n"
    lines[i + 1] = form:format(layout.held:vector(layout.lanes), i, table.concat(terms, " | "))
  end
  return table.concat(lines)
    .. each_access(picture, layout, at, true, function(i, pointer, aligned)
      return memory.store(layout.memory, "joined" .. i, pointer, layout.held, layout.lanes, aligned)
    end)
end

return M
