-- The kernels that run elementwise code alone: flat over contiguous tensors, or by position.

local code = require("lang.code")
local link = require("objects.tensor.link")
local memory = require("lang.memory")
local native = require("native")
local objects = require("objects")
local repeats = require("kernels.repeats")
local shape = require("objects.shape")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

---@return kiln.Object[] inputs, kiln.Object[] outputs
local function tensors()
  local inputs, outputs, seen = {}, { objects.get("dst") }, {}
  for _, linked in ipairs(objects.links()) do
    for _, argument in ipairs(linked) do
      local object = argument.operand and not argument.chain and objects.get(argument.value)
      if object and object.kind ~= "scalar" and not seen[object] then
        seen[object], inputs[#inputs + 1] = true, object
      end
    end
    outputs[#outputs + 1] = linked.store and objects.get(linked.store) or nil
  end
  return inputs, outputs
end

---Elements for each work-item: as many as fill the class's vector with the widest type.
---@return integer
function M.lanes()
  for _, linked in ipairs(objects.links()) do
    if not linked.any_width then return 4 end
  end
  local bits = 8
  for _, group in ipairs({ tensors() }) do
    for _, object in ipairs(group) do
      bits = math.max(bits, object.stored.bits)
    end
  end
  return math.max(4, math.min(16, target.class.vector_bytes * 8 // bits))
end

---Whether a smaller input may be read flat too. That pays for halves on a GPU, whose slices are
---too short to keep memory busy.
---@return boolean
local function may_repeat()
  for _, linked in ipairs(objects.links()) do
    if linked.states_shape or not linked.lanewise then return false end
  end
  return #tensors() > 1 and objects.get("dst").stored == types.all.half and target.class.gpu
end

---Every tensor is contiguous and as large as the result, or is an input that is single or repeats.
---@return string expression
function M.flat_condition()
  local terms, states_shape = {}, false
  for _, linked in ipairs(objects.links()) do
    if linked.coordinates then return "false" end
    if not linked.lanewise then terms[1] = "dst.channels % 4 == 0" end
    states_shape = states_shape or linked.states_shape
  end
  local inputs, outputs = tensors()
  for _, group in ipairs({ outputs, inputs }) do
    for _, object in ipairs(group) do
      if object.storage ~= "dense" then return "false" end
      local term = "@.contiguous"
      if memory.casts(object, M.lanes()) then
        term = term .. " && @.alignment >= " .. math.min(16, M.lanes() * object.stored.bits // 8)
      end
      -- Among shapes that broadcast to it, only the result's own has as many elements.
      if group == inputs and (states_shape or #inputs > 1) then
        term = (states_shape and "@.shape == dst.shape && " or "@.count == dst.count && ") .. term
      end
      if group == inputs and may_repeat() then
        term = ("(@.count == dst.count ? %s : %s)"):format(term, repeats.condition)
      end
      if group == inputs and #inputs > 1 then term = "(@.count == 1 || " .. term .. ")" end
      terms[#terms + 1] = term:gsub("@", object.name)
    end
  end
  return table.concat(terms, " && ")
end

---Does `whole` unless this is the last, partial vector, which has `left` elements.
---@param lanes integer
---@param whole string
---@param tail string
---@return string
local function with_tail(lanes, whole, tail)
  if native.known(0, ("dst.count %% %d == 0"):format(lanes)) == 1 then return whole end
  return ("const int left = %s - i;\nif (left >= %d) %s\n%s"):format(
    code.uniform("dst.count"),
    lanes,
    whole,
    tail
  )
end

---Moves the first `left` lanes of a vector. A GPU's OpenCL would keep an indexed one in memory.
---@param T kiln.Type
---@param lanes integer
---@param initial string
---@param move fun(lane: string, pointer: string): string
---@return string code
---@return string vector
local function move_tail(T, lanes, initial, move)
  if native.backend() ~= "opencl" or not target.class.gpu then
    local form = "union { %s all; %s each[%d]; } part = {%s};\nfor (int n = 0; n < left; n++) %s;"
    local step = move("part.each[n]", "p + n")
    return form:format(T:vector(lanes), T, lanes, initial, step), "part.all"
  end
  local lines = { ("%s part = %s;"):format(T:vector(lanes), initial) }
  for n = 0, lanes - 2 do
    lines[n + 2] = ("if (left > %d) %s;"):format(n, move(("part.s%x"):format(n), "p + " .. n))
  end
  return table.concat(lines, "\n"), "part"
end

---@param lanes integer
---@param may_be_single boolean
---@return kiln.LinkAccess
local function flat_access(lanes, may_be_single)
  return {
    lanes = lanes,
    read = function(self, T)
      local vector = T:vector(lanes)
      return code.helper(
        ("kiln_%s_flat_%s"):format(self.name, T),
        vector,
        "KILN_PARAMS, int i",
        function()
          local single = may_be_single
              and code.uniform(self.name .. ".count == 1", self.name .. "_single")
            or "0"
          local splat = ("return (%s)(%s);"):format(
            vector,
            memory.load(self, memory.pointer(self), T, 1)
          )
          if single == "1" then return splat end
          local smaller = may_repeat() and code.uniform(self.name .. ".count != dst.count") or "0"
          if smaller == "1" then return repeats.read(self, T, lanes) end
          local function load(lane, at) return lane .. " = " .. memory.load(self, at, T, 1) end
          local tail, part = move_tail(T, lanes, ("(%s)(0)"):format(vector), load)
          return code.lines(
            single ~= "0" and ("if (%s) %s"):format(single, splat),
            smaller ~= "0" and ("if (%s) {\n%s\n}"):format(smaller, repeats.read(self, T, lanes)),
            memory.declare_pointer(self, memory.pointer(self, "i")),
            with_tail(
              lanes,
              "return " .. memory.load(self, "p", T, lanes, true) .. ";",
              ("%s\nreturn %s;"):format(tail, part)
            )
          )
        end
      ) .. "(KILN_ARGS, i)"
    end,
    write = function(self, value, T)
      local params = ("KILN_PARAMS, %s value, int i"):format(T:vector(lanes))
      return code.helper("kiln_" .. self.name .. "_put", "void", params, function()
        local function store(lane, at) return memory.store(self, lane, at, T, 1) end
        local tail = move_tail(T, lanes, "value", store)
        return memory.declare_pointer(self, memory.pointer(self, "i"), true)
          .. "\n"
          .. with_tail(
            lanes,
            "{ " .. memory.store(self, "value", "p", T, lanes, true) .. "; return; }",
            tail
          )
      end) .. ("(KILN_ARGS, %s, i)"):format(value)
    end,
  }
end

---The kernel's one statement, at the element `i`.
---@return string
function M.flat()
  local dst, access = objects.get("dst"), flat_access(M.lanes(), #tensors() > 1)
  dst.written = true
  code.helper(
    "kiln_link",
    dst.final:vector(access.lanes),
    "KILN_PARAMS, int i",
    function() return link.chain(access) end
  )
  return access.write(dst, "kiln_link(KILN_ARGS, i)", dst.final)
end

---The same at the position x, y, z, s, b.
---@return string
function M.by_position()
  local dst = objects.get("dst")
  dst.written = true
  return link.by_position.write(
    dst,
    link.apply(dst, nil, types.all.float, shape.forms.bdhwc.at),
    dst.final
  )
end

return M
