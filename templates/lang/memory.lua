-- Loads and stores through pointers. Halves go through vload_half unless the kernel can hold them.

local code = require("lang.code")
local native = require("native")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

local half, float = types.all.half, types.all.float
local WIDEST = 128 -- Bits in one aligned access.

---@param self kiln.Object
---@return string
function M.space(self)
  local space = self.keys.space or "global"
  -- The step that fills constant scratch must see it as global.
  if space == "constant" and self.scratch and not self.filled then space = "global" end
  return "__" .. space
end

---Whether an aligned access of this width relies on its alignment. Up to 16 bytes the answer is the
---same for every class, so that classes share their sources.
---@param self kiln.Object
---@param lanes integer
---@return boolean
function M.casts(self, lanes)
  return lanes ~= 3 and (self.stored.bits * lanes <= WIDEST or target.class.aligned_pointers)
end

---The type that a load gives and a store takes.
---@param self kiln.Object
---@return kiln.Type
local function held(self)
  return self.stored == half and not target.has_half() and float or self.stored
end

---@param self kiln.Object
---@param verb string
---@param lanes integer
---@return string
local function helper_name(self, verb, lanes)
  return ("kiln_%s%s_%s"):format(verb, M.space(self):sub(2), self.stored:vector(lanes))
end

---PoCL makes a wide `vload` of narrow loads, which its compiler does not always join again.
---@param self kiln.Object
---@param pointer string
---@param lanes integer
---@param const "const "|""
---@return string? place The vector at any address, as the member of a packed struct.
local function unaligned(self, pointer, lanes, const)
  if lanes < 8 or self.stored == half or target.class.gpu or native.backend() ~= "opencl" then
    return nil
  end
  local vector = self.stored:vector(lanes)
  local name = "kiln_unaligned_" .. vector
  local struct = "typedef struct __attribute__((packed)) { %s v; } %s;"
  code.once(name, function() return struct:format(vector, name) end)
  return ("((%s %s%s *)(%s))->v"):format(M.space(self), const, name, pointer)
end

-- These part and join the words by arithmetic, since a compiler folds a cast back into the access.
local LOAD_WORDS = [[
const uint4 words = *(%s const uint4 *)p;
const ushort4 even = convert_ushort4(words), odd = convert_ushort4(words >> 16);
float8 v;
v.even = vload_half4(0, (const half *)&even), v.odd = vload_half4(0, (const half *)&odd);
return v;]]
local STORE_WORDS = [[
ushort8 bits;
vstore_half8(v, 0, (half *)&bits);
*(%s uint4 *)p = convert_uint4(bits.even) | convert_uint4(bits.odd) << 16;]]

---@param lanes integer Of halves.
---@return boolean
local function as_words(lanes)
  return lanes == 8 and native.backend() == "opencl" and target.class.halves_as_words
end

---@param self kiln.Object
---@param pointer string
---@param lanes integer
---@param aligned? boolean
---@return string
local function load(self, pointer, lanes, aligned)
  local stored, space, packed = self.stored, M.space(self), held(self) ~= self.stored
  if lanes == 1 then return (packed and "vload_half(0, %s)" or "*(%s)"):format(pointer) end
  if not (aligned and M.casts(self, lanes)) then
    return unaligned(self, pointer, lanes, "const ")
      or ("vload%s%d(0, %s)"):format(packed and "_half" or "", lanes, pointer)
  end
  local whole = stored.bits * lanes <= WIDEST
  if whole and not packed then
    return ("*(%s const %s *)(%s)"):format(space, stored:vector(lanes), pointer)
  end
  if whole and not target.class.private_casts then
    return ("vloada_half%d(0, %s)"):format(lanes, pointer)
  end
  local vector, params = held(self):vector(lanes), ("%s const %s *p"):format(space, stored)
  return code.helper(helper_name(self, "load", lanes), vector, params, function()
    if whole and as_words(lanes) then return LOAD_WORDS:format(space) end
    if whole then
      return ("const ushort%d bits = *(%s const ushort%d *)p;\n"):format(lanes, space, lanes)
        .. ("return vload_half%d(0, (const half *)&bits);"):format(lanes)
    end
    local part = lanes // 2
    return ("return (%s)(%s, %s);"):format(
      vector,
      load(self, "p", part, true),
      load(self, "p + " .. part, part, true)
    )
  end) .. "(" .. pointer .. ")"
end

---@param self kiln.Object
---@param value string
---@param pointer string
---@param lanes integer
---@param aligned? boolean
---@return string
local function store(self, value, pointer, lanes, aligned)
  local stored, space, packed = self.stored, M.space(self), held(self) ~= self.stored
  if lanes == 1 and not packed then return ("*(%s) = %s"):format(pointer, value) end
  if lanes == 1 then return ("vstore_half(%s, 0, %s)"):format(value, pointer) end
  if not (aligned and M.casts(self, lanes)) then
    local place = unaligned(self, pointer, lanes, "")
    if place then return place .. " = " .. value end
    return ("vstore%s%d(%s, 0, %s)"):format(packed and "_half" or "", lanes, value, pointer)
  end
  local whole = stored.bits * lanes <= WIDEST
  if whole and not packed then
    return ("*(%s %s *)(%s) = %s"):format(space, stored:vector(lanes), pointer, value)
  end
  if whole and not target.class.private_casts then
    return ("vstorea_half%d(%s, 0, %s)"):format(lanes, value, pointer)
  end
  local params = ("%s v, %s %s *p"):format(held(self):vector(lanes), space, stored)
  return code.helper(helper_name(self, "store", lanes), "void", params, function()
    if whole and as_words(lanes) then return STORE_WORDS:format(space) end
    if whole then
      return ("ushort%d bits;\nvstore_half%d(v, 0, (half *)&bits);\n"):format(lanes, lanes)
        .. ("*(%s ushort%d *)p = bits;"):format(space, lanes)
    end
    local part = lanes // 2
    return ("%s;\n%s;"):format(
      store(self, "v.lo", "p", part, true),
      store(self, "v.hi", "p + " .. part, part, true)
    )
  end) .. ("(%s, %s)"):format(value, pointer)
end

---An expression of type `T`. Each of these evaluates its arguments once.
---@param self kiln.Object
---@param pointer string
---@param T kiln.Type
---@param lanes integer
---@param aligned? boolean
---@return string
function M.load(self, pointer, T, lanes, aligned)
  return types.convert(load(self, pointer, lanes, aligned), held(self), T, lanes)
end

---A statement, without its semicolon.
---@param self kiln.Object
---@param value string Of type `T`.
---@param pointer string
---@param T kiln.Type
---@param lanes integer
---@param aligned? boolean
---@return string
function M.store(self, value, pointer, T, lanes, aligned)
  return store(self, types.convert(value, T, held(self), lanes), pointer, lanes, aligned)
end

---@param stride string
---@param lane integer
---@return string
local function lane_pointer(stride, lane)
  return code.sum("p", code.times(tostring(lane), stride))
end

---An expression for four lanes that are `stride` apart from the pointer `p`, of which `left` exist.
---@param self kiln.Object
---@param stride string
---@param T kiln.Type
---@return string
function M.gather(self, stride, T)
  local lanes = { load(self, "p", 1) }
  for lane = 1, 3 do
    lanes[lane + 1] = ("left > %d ? %s : 0"):format(lane, load(self, lane_pointer(stride, lane), 1))
  end
  local vector = ("(%s)(%s)"):format(held(self):vector(4), table.concat(lanes, ", "))
  return types.convert(vector, held(self), T, 4)
end

---The statements that store `value` in the same way.
---@param self kiln.Object
---@param stride string
---@param T kiln.Type
---@return string
function M.scatter(self, stride, T)
  local lines = {}
  for lane = 0, 3 do
    local statement = M.store(self, types.lane("value", lane), lane_pointer(stride, lane), T, 1)
    lines[lane + 1] = (lane > 0 and ("if (left > %d) "):format(lane) or "") .. statement .. ";"
  end
  return table.concat(lines, "\n")
end

---OpenCL aligns a local argument only for what its parameter points to, and NVIDIA does no more.
---@param self kiln.Object
---@return string? # The vector that the parameter must then point to.
local function local_vector(self)
  local wide = self.keys.space == "local" and self.lanes > 1
  if not wide or native.backend() ~= "opencl" then return nil end
  return (self.stored == half and types.all.ushort or self.stored):vector(self.lanes)
end

---The kernel parameter, which for a buffer points to single elements.
---@param self kiln.Object
---@return string
function M.handle(self)
  if not local_vector(self) then return self.handle end
  return ("((__local %s *)%s)"):format(self.stored, self.handle)
end

---The view's first element, plus some terms.
---@param self kiln.Object
---@param ... string
---@return string
function M.pointer(self, ...)
  local offset = self.keys.space == "local" and "0" or code.property(self, "offset")
  return code.sum(M.handle(self), code.times(offset, tostring(self.lanes)), ...)
end

---Declares `p`.
---@param self kiln.Object
---@param pointer string
---@param writing? boolean
---@return string
function M.declare_pointer(self, pointer, writing)
  return ("%s %s%s *p = %s;"):format(
    M.space(self),
    writing and "" or "const ",
    self.stored,
    pointer
  )
end

---The kernel parameter.
---@param self kiln.Object
---@return string
function M.declare(self)
  local space = M.space(self)
  local const = (self.written or space ~= "__global") and "" or "const "
  return ("%s %s%s *%s%s"):format(
    space,
    const,
    local_vector(self) or self.stored,
    self.keys.restrict and "restrict " or "",
    self.handle
  )
end

return M
