-- What the shared cores need to know about an op: where each row of its product lies in the source
-- and in the target. Everything here is a piece of OpenCL C, on one line.
local M = {}

---@alias kiln.Pixel table<string, string> A coordinate by axis name.

local SIZES = { x = "Width", y = "Height", z = "Depth", b = "Batch" }
local KERNELS = { x = "args.kernel_w", y = "args.kernel_h", z = "args.kernel_d" }
local PADS = { x = "args.pad_left", y = "args.pad_top", z = "args.pad_front" }

---@class kiln.Problem
---@field env table The template's environment.
---@field source string The tensor that holds the rows.
---@field target string The tensor that receives the product.
---@field axes string[] Their axes but channels, fastest first.
---@field spatial string[] The axes that a kernel slides along.
---@field transposed boolean
---@field grouped boolean A set is a group of channels. Otherwise it lies along the outer axes.
local Problem = {}
Problem.__index = Problem

---@param env table The template's `_ENV`.
---@return kiln.Problem
function M.new(env)
  local params = env.params
  local winograd, grouped = params.problem == "winograd", params.problem == "convolution"
  local target = winograd and "tiles_out" or "dst"
  return setmetatable({
    env = env,
    source = winograd and "tiles_in" or params.operand or params.source,
    target = target,
    axes = env.args[target].axes == "bdhwc" and { "x", "y", "z", "b" } or { "x", "y", "b" },
    spatial = table.move({ "x", "y", "z" }, 1, grouped and params.spatial_axes or 0, 1, {}),
    transposed = grouped and params.transposed == 1,
    grouped = grouped,
  }, Problem)
end

---@param tensor string
---@param axis string
---@return string
function Problem.size(_, tensor, axis) return ("args.%s.%s()"):format(tensor, SIZES[axis]) end

---@param axis string
---@return string taps The kernel's size along a spatial axis.
function Problem.kernel(_, axis) return KERNELS[axis] end

---@param pattern string Such as "%s0" or "%s[i]".
---@return kiln.Pixel pixel Whose coordinates are the axis names in that pattern.
function Problem:pixel(pattern)
  local pixel = {}
  for _, axis in ipairs(self.axes) do pixel[axis] = pattern:format(axis) end
  return pixel
end

---@param pixel kiln.Pixel
---@param s string
---@return string coordinates As selectors take them.
function Problem:at(pixel, s)
  local list = {}
  for i, axis in ipairs(self.axes) do list[i] = pixel[axis] end
  table.insert(list, #list, s)
  return table.concat(list, ", ")
end

---@param tensor string
---@param index string Counts the positions along the axes from `first` on.
---@param first integer
---@param width? string Replaces the size of the first of those axes.
---@return kiln.Pixel
function Problem:unflatten(tensor, index, first, width)
  local pixel = {}
  for i = first, #self.axes do
    local axis = self.axes[i]
    local size = i == first and width or self:size(tensor, axis)
    pixel[axis] = i == #self.axes and index or ("%s %% %s"):format(index, size)
    index = ("%s / %s"):format(index, size)
  end
  return pixel
end

---Where a row of the product `set` lies in the target. A transpose has some past its width.
---@param row string
---@return kiln.Pixel
function Problem:locate(row)
  if not self.grouped then
    local pixel = self:unflatten(self.target, "set", 2)
    pixel.x = row
    return pixel
  end
  if not self.transposed then return self:unflatten(self.target, row, 1) end
  local pixel = self:unflatten(self.target, row, 1, "(args.phase_width * args.stride_x)")
  pixel.x = ("%s %% args.phase_width * args.stride_x + %s / args.phase_width %% args.stride_x")
    :format(row, row)
  return pixel
end

---@param pixel kiln.Pixel The names to declare.
---@param values kiln.Pixel
---@return string
function Problem:declare(pixel, values)
  local list = {}
  for i, axis in ipairs(self.axes) do list[i] = ("%s = %s"):format(pixel[axis], values[axis]) end
  return ("const int %s;"):format(table.concat(list, ", "))
end

---@param tensor string
---@param pixel kiln.Pixel Of the target.
---@return kiln.Pixel pixel The same, in a tensor whose outer axes may broadcast.
function Problem:broadcast(tensor, pixel)
  local result = { x = pixel.x }
  for i = 2, #self.axes do
    local axis = self.axes[i]
    result[axis] = ("min(%s, %s - 1)"):format(pixel[axis], self:size(tensor, axis))
  end
  return result
end

---@param tensor string
---@param pixel kiln.Pixel Of the target.
---@return string index Which matrix of a broadcast tensor that pixel uses.
function Problem:matrix(tensor, pixel)
  local at = self:broadcast(tensor, pixel)
  return ("((%s * %s + %s) * %s + %s)"):format(
    at.b, self:size(tensor, "z"), at.z, self:size(tensor, "y"), at.y)
end

---@return string index The packed weights that the product `set` uses.
function Problem:weight_set()
  return self.env.params.problem == "matmul" and self:matrix("b", self:locate("0")) or "set"
end

---What a target pixel reads at the tap `kx`, `ky`, `kz`. It may lie outside the source.
---@param pixel kiln.Pixel
---@return kiln.Pixel
function Problem:reads(pixel)
  if self.env.params.problem == "matmul" then return self:broadcast(self.source, pixel) end
  local result = {}
  for _, axis in ipairs(self.axes) do result[axis] = pixel[axis] end
  for _, axis in ipairs(self.spatial) do
    local at, pad, stride = pixel[axis], PADS[axis], "args.stride_" .. axis
    local tap = ("k%s * args.dilation_%s"):format(axis, axis)
    local upsampled = ("(%s + %s - %s)"):format(at, pad, tap)
    result[axis] = self.transposed
        and ("(%s %% %s ? -1 : %s / %s)"):format(upsampled, stride, upsampled, stride)
      or ("%s * %s + %s - %s"):format(at, stride, tap, pad)
  end
  return result
end

---@param pixel kiln.Pixel Of the source.
---@return string condition
function Problem:inside(pixel)
  local list = {}
  for i, axis in ipairs(self.spatial) do
    list[i] = ("(uint)(%s) < (uint)%s"):format(pixel[axis], self:size(self.source, axis))
  end
  return #list > 0 and table.concat(list, " && ") or "true"
end

---@param tensor string A dense one.
---@param pixel kiln.Pixel
---@return string offset In elements.
function Problem:offset(tensor, pixel)
  local terms = {}
  for i, axis in ipairs(self.axes) do
    local stride = self.env.uniform(("%s.strides[%d]"):format(tensor, -1 - i))
    terms[i] = ("(%s) * %s"):format(pixel[axis], stride)
  end
  return table.concat(terms, " + ")
end

---@param last? string Replaces the end of the loop along x.
---@return string loops The heads of loops over the taps, in the order of the packed weights.
function Problem:tap_loops(last)
  local list = {}
  for _, axis in ipairs(self.spatial) do
    local size = axis == "x" and last or KERNELS[axis]
    table.insert(list, 1, ("for (int k%s = 0; k%s < %s; ++k%s) "):format(axis, axis, size, axis))
  end
  return table.concat(list)
end

---@param size string Of one group.
---@return string start Of the group `set`, as a term to append to a channel or a slice.
function Problem:group_start(size)
  local single = not self.grouped or self.env.known("batches") == 1
  return single and "" or (" + set * %s"):format(size)
end

return M
