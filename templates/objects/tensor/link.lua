-- Builds the function that runs linked elementwise code on a value on its way to memory.

local code = require("lang.code")
local environment = require("lang.environment")
local native = require("native")
local objects = require("objects")
local scalars = require("lang.scalars")
local shape = require("objects.shape")
local storages = require("objects.storages")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

local POSITION = "int x, int y, int z, int s, int b"
local here = shape.forms.bdhwc.at

---How a chain reads its other operands, and stores the values that are wanted elsewhere.
---@class kiln.LinkAccess
---@field lanes integer
---@field trim? fun(value: string, T: kiln.Type): string Clears the lanes past the last channel.
---@field read fun(self: kiln.Object, T: kiln.Type): string An expression.
---@field write fun(self: kiln.Object, value: string, T: kiln.Type): string A statement.

---@param described {element: string, governed: boolean}
---@return kiln.Type
local function compute_type(described)
  return target.compute(types.all[described.element], described.governed)
end

---@param link table
---@param name string
---@return table?
function M.argument(link, name)
  for _, argument in ipairs(link) do
    if argument.name == name then return argument end
  end
  return nil
end

---A value of an explicit half type must lose its extra bits, even if it never reaches memory.
---@param value string
---@param described {element: string, governed: boolean}
---@param lanes integer
---@return string
local function rounded(value, described, lanes)
  if described.element ~= "half" or described.governed or target.has_half() then return value end
  local width = lanes > 1 and lanes or ""
  local vector = "float" .. width
  return code.helper("kiln_round_to_half" .. width, vector, vector .. " v", function()
    if lanes > 1 and not target.class.private_casts then
      local low = rounded("v.lo", described, lanes // 2)
      local high = rounded("v.hi", described, lanes // 2)
      return ("return (%s)(%s, %s);"):format(vector, low, high)
    end
    return ("ushort%s bits;\nvstore_half%s(v, 0, (half *)&bits);\n"):format(width, width)
      .. ("return vload_half%s(0, (half *)&bits);"):format(width)
  end) .. ("(%s)"):format(value)
end

---@param argument table
---@param access kiln.LinkAccess
---@return string
local function operand_value(argument, access)
  local source, T = objects.get(argument.value), compute_type(argument)
  if argument.chain then
    local links = objects.links()
    local held = compute_type(
      argument.chain == 0 and links or assert(M.argument(links[argument.chain], "dst"))
    )
    return types.convert("kiln_value" .. argument.chain, held, T, access.lanes)
  end
  if source.kind == "scalar" then
    local value = scalars.value(source)
    return ("(%s)(%s)"):format(
      T:vector(access.lanes),
      T.boolean and value .. " != 0" or ("(%s)%s"):format(T, value)
    )
  end
  source.read = true
  return access.read(source, T)
end

---@param index integer
---@param link table
---@param lanes integer
---@return table
local function link_environment(index, link, lanes)
  local env = environment.new(index, link.params, function(name)
    local argument = M.argument(link, name) or error(("unknown argument '%s'"):format(name))
    local object = objects.get(argument.value)
    if not argument.element then return object end
    local view =
      { name = name, element = types.all[argument.element], compute = compute_type(argument) }
    return setmetatable(view, { __index = object })
  end)
  env.T, env.OUT =
    compute_type(link[1]):vector(lanes), compute_type(assert(M.argument(link, "dst"))):vector(lanes)
  env.lanes = lanes
  return env
end

---Clears the lanes of an operand that the output lacks, where they hold no channel of its own.
---@param link table
---@param argument table
---@param value string
---@param access kiln.LinkAccess
---@return string
local function trimmed(link, argument, value, access)
  local source, cleared = objects.get(argument.value), access.trim(value, compute_type(argument))
  if not link.reshapes or source.kind == "scalar" then return cleared end
  return ("%s == 1 ? %s : %s"):format(shape.size(source, "c"), cleared, value)
end

---Declares the link's operands, runs its code, and sets its chain value.
---@param index integer
---@param link table
---@param access kiln.LinkAccess
---@return string
local function link_block(index, link, access)
  local lanes, output, lines = access.lanes, assert(M.argument(link, "dst")), {}
  local T, OUT = compute_type(link[1]), compute_type(output)
  for _, argument in ipairs(link) do
    if argument.operand then
      local held, value = compute_type(argument), operand_value(argument, access)
      if access.trim and not link.lanewise then value = trimmed(link, argument, value, access) end
      local form = "const %s kiln_operand_%s = %s;"
      lines[#lines + 1] = form:format(held:vector(lanes), argument.name, value)
    end
  end
  if link.coordinates then
    local at = link.axes == "bdhwc" and "z, S_COORD = s, B_COORD = b"
      or "0, S_COORD = s, B_COORD = z"
    lines[#lines + 1] = "const int X_COORD = x, Y_COORD = y, Z_COORD = " .. at .. ";"
  end
  local body, has_out_value = native.link_code(index, link_environment(index, link, lanes))
  local result = has_out_value and "out_value" or types.convert("in_out_value", T, OUT, lanes)
  if OUT.boolean and (has_out_value or T.boolean) then
    result = types.convert(result, types.all.uchar, OUT, lanes)
  end
  return code.lines(
    ("%s kiln_value%d;\n{"):format(OUT:vector(lanes), index),
    table.concat(lines, "\n"),
    ("%s in_out_value = kiln_operand_%s;"):format(T:vector(lanes), link[1].name),
    has_out_value and OUT:vector(lanes) .. " out_value;",
    body,
    ("kiln_value%d = %s;\n}"):format(index, rounded(result, output, lanes))
  )
end

---Statements that run every link and return the last value. A producer's is `kiln_value0`.
---@param access kiln.LinkAccess
---@return string
function M.chain(access)
  local links, lines = objects.links(), {}
  ---@param index integer
  ---@param store? string
  ---@param T kiln.Type
  local function keep(index, store, T)
    if not store then return end
    local kept = objects.get(store)
    kept.written = true
    lines[#lines + 1] = access.write(kept, "kiln_value" .. index, T) .. ";"
  end
  if not links.elementwise then
    local first = rounded("kiln_value0", links, access.lanes)
    if first ~= "kiln_value0" then lines[1] = "kiln_value0 = " .. first .. ";" end
    keep(0, links.store, compute_type(links))
  end
  for index, link in ipairs(links) do
    lines[#lines + 1] = link_block(index, link, access)
    keep(index, link.store, compute_type(assert(M.argument(link, "dst"))))
  end
  return table.concat(lines, "\n") .. "\nreturn kiln_value" .. #links .. ";"
end

---@type kiln.LinkAccess
M.by_position = {
  lanes = 4,
  trim = function(value, T)
    local padding = shape.zero_padding(objects.get(objects.links().output), "s")
    if padding == "" then return value end
    local params = ("KILN_PARAMS, %s value, int s"):format(T:vector(4))
    local helper = code.helper(
      "kiln_trim_" .. T,
      T:vector(4),
      params,
      function() return padding .. "\nreturn value;" end
    )
    return ("%s(KILN_ARGS, %s, s)"):format(helper, value)
  end,
  read = function(self, T)
    return code.helper(
      ("kiln_%s_broadcast_%s"):format(self.name, T),
      T:vector(4),
      "KILN_PARAMS, " .. POSITION,
      function() return storages.of(self).read_broadcast(self, here, T) end
    ) .. "(KILN_ARGS, x, y, z, s, b)"
  end,
  write = function(self, value, T)
    local params = ("KILN_PARAMS, %s value, %s"):format(T:vector(4), POSITION)
    return code.helper(
      "kiln_" .. self.name .. "_put",
      "void",
      params,
      function() return storages.of(self).write(self, here, T) end
    ) .. ("(KILN_ARGS, %s, x, y, z, s, b)"):format(value)
  end,
}

---An expression for the slice `value` after linked code, of type `self.final`.
---@param self kiln.Object
---@param value? string Nil where the kernel is itself elementwise.
---@param T kiln.Type
---@param at kiln.Position
---@return string
function M.apply(self, value, T, at)
  local sum = value and target.as_linked(compute_type, objects.links())
  local given = sum and sum:vector(4) .. " kiln_value0, " or ""
  code.helper(
    "kiln_link",
    self.final:vector(4),
    "KILN_PARAMS, " .. given .. POSITION,
    function() return sum and target.as_linked(M.chain, M.by_position) or M.chain(M.by_position) end
  )
  value = value and sum and types.convert(value, T, sum, 4) .. ", " or ""
  return ("kiln_link(KILN_ARGS, %s%s, %s, %s, %s, %s)"):format(value, at.x, at.y, at.z, at.s, at.b)
end

---Unfuses links that mix the lanes of a slice, or store them.
local function refuse_whole_slices()
  local links = objects.links()
  for index = 0, #links do
    if (links[index] or links).store or index > 0 and not links[index].lanewise then
      native.skip("it writes single elements, where whole slices are needed", true)
    end
  end
end

---As `apply`, for one element, where `at.s` is its channel. It runs as a slice of four copies.
---@param self kiln.Object
---@param value string
---@param T kiln.Type
---@param at kiln.Position
---@return string
function M.apply_to_element(self, value, T, at)
  refuse_whole_slices()
  local params = ("KILN_PARAMS, %s value, %s"):format(T, POSITION)
  local helper = code.helper("kiln_link_" .. T, self.final, params, function()
    local slice = { x = "x", y = "y", z = "z", s = "s >> 2", b = "b" }
    local linked = M.apply(self, ("(%s)(value)"):format(T:vector(4)), T, slice)
    return ("const %s all = %s;\nreturn %s;"):format(
      self.final:vector(4),
      linked,
      shape.pick("all", "s")
    )
  end)
  return ("%s(KILN_ARGS, %s, %s, %s, %s, %s, %s)"):format(
    helper,
    value,
    at.x,
    at.y,
    at.z,
    at.s,
    at.b
  )
end

---Whether one run of the chain should take several slices, so as to fill a CPU's vectors.
---@param self kiln.Object
---@param width? integer
---@return boolean
local function runs_wide(self, width)
  if not width or width < 8 or self.storage ~= "dense" then return false end
  for _, link in ipairs(objects.links()) do
    if not link.any_width or link.coordinates then return false end
  end
  return target.class.vector_bytes >= 4 * width
end

---Operands are still read slice by slice. One past the last slice repeats that.
---@param self kiln.Object
---@param width integer
---@return kiln.LinkAccess
local function by_slices(self, width)
  ---@param each fun(i: integer, exists: string): string
  ---@return string[]
  local function slices(each)
    local parts = {}
    for i = 0, width // 4 - 1 do
      parts[i + 1] = each(i, ("s + %d < %s"):format(i, shape.size(self, "s")))
    end
    return parts
  end
  return {
    lanes = width,
    read = function(source, T)
      local read = M.by_position.read(source, T)
      local parts = slices(function(i, exists)
        return i == 0 and read or (read:gsub(" s,", (" %s ? s + %d : s,"):format(exists, i)))
      end)
      return ("(%s)(%s)"):format(T:vector(width), table.concat(parts, ", "))
    end,
    write = function(kept, value, T)
      local parts = slices(function(i, exists)
        local slice = ("%s.s%x%x%x%x"):format(value, 4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3)
        local write = M.by_position.write(kept, slice, T):gsub(" s,", (" s + %d,"):format(i))
        return ("if (%s) %s"):format(exists, write)
      end)
      return table.concat(parts, ";\n")
    end,
  }
end

---An expression for `value`, of `width` lanes from the slice `at.s` on, after linked code.
---@param self kiln.Object
---@param value string
---@param T kiln.Type
---@param width integer
---@param at kiln.Position
---@return string
local function apply_wide(self, value, T, width, at)
  local sum = target.as_linked(compute_type, objects.links())
  local helper = code.helper(
    "kiln_link" .. width,
    self.final:vector(width),
    ("KILN_PARAMS, %s kiln_value0, %s"):format(sum:vector(width), POSITION),
    function() return target.as_linked(M.chain, by_slices(self, width)) end
  )
  local given = { types.convert(value, T, sum, width), at.x, at.y, at.z, at.s, at.b }
  local call = ("%s(KILN_ARGS, %s)"):format(helper, table.concat(given, ", "))
  return types.convert(call, self.final, T, width)
end

---For a kernel that gives `Linking` vectors of which only some lanes count.
---@param width integer
---@return boolean # False if the lanes may come from anywhere, whatever the coordinates say.
function M.needs_position(width)
  refuse_whole_slices()
  local links = objects.links()
  for _, link in ipairs(links) do
    for _, argument in ipairs(link) do
      local read = argument.operand and not argument.chain
      if read and objects.get(argument.value).kind ~= "scalar" then return true end
    end
  end
  return not runs_wide(objects.get(links.output), width)
end

---Defines the function behind `Linking`, which updates `lanes` elements at `v`. Every call gives a
---constant there, so all but one width compiles away.
---@param self kiln.Object
---@param T kiln.Type
---@param width? integer If the call says it.
---@param coordinates string
---@return string name
function M.in_place(self, T, width, coordinates)
  local form = shape.forms[self.axes].at
  local name = ("kiln_linking_%s_%s"):format(T, width or "any")
  local params = ("KILN_PARAMS, %s *v, int lanes, %s"):format(T, coordinates)
  if width and runs_wide(self, width) then
    return code.helper(name, "void", params, function()
      local whole = ("*(%s *)v"):format(T:vector(width))
      return ("%s = %s;"):format(whole, apply_wide(self, whole, T, width, form))
    end)
  end
  ---@param i integer
  ---@return kiln.Position
  local function shifted(i)
    return { x = form.x, y = form.y, z = form.z, s = code.sum("s", tostring(i)), b = form.b }
  end
  local slice = code.helper(
    "kiln_link_slice_" .. T,
    "void",
    ("KILN_PARAMS, %s *v, %s"):format(T:vector(4), coordinates),
    function()
      local linked = types.convert(M.apply(self, "*v", T, form), self.final, T, 4)
      local padding = self.storage ~= "dense" and shape.zero_padding(self, "s")
      return code.lines(("%s value = %s;"):format(T:vector(4), linked), padding, "*v = value;")
    end
  )
  return code.helper(name, "void", params, function()
    local lines = {}
    for i = 0, (not width and 2 or width < 3 and width or 0) - 1 do
      local linked = types.convert(
        M.apply_to_element(self, ("v[%d]"):format(i), T, shifted(i)),
        self.final,
        T,
        1
      )
      local exists = i > 0 and (" && s + %d < %s"):format(i, shape.size(self, "c")) or ""
      lines[#lines + 1] = ("if (lanes > %d && lanes < 3%s) v[%d] = %s;"):format(
        i,
        exists,
        i,
        linked
      )
    end
    for i = 0, ((width or 16) + 1) // 4 - 1 do
      local exists = i > 0 and (" && s + %d < %s"):format(i, shape.size(self, "s")) or ""
      local at = coordinates:gsub("int s", shifted(i).s):gsub("int ", "")
      local call = ("%s(KILN_ARGS, (%s *)v + %d, %s)"):format(slice, T:vector(4), i, at)
      lines[#lines + 1] = ("if (lanes > %d%s) %s;"):format(4 * i + 2, exists, call)
    end
    return table.concat(lines, "\n")
  end)
end

return M
