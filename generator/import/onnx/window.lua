-- The geometry that convolution and pooling share.
local Size = require("onnx.size")
local check = require("common.check")
local list = require("onnx.list")
local operator = require("onnx.operator")

local M = {}

---@class onnx.Window One item for each spatial axis, in each list.
---@field sizes integer[] Of the input.
---@field kernel integer[]
---@field strides integer[]
---@field dilations integer[]
---@field spans integer[] Of the dilated kernel.
---@field before integer[] Padding.
---@field after integer[]

local LIMIT = 1 << 24
local PADDINGS = list.positions({ "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER" })

---@return table<string, any> # The attributes of every windowed operator, and the given ones.
function M.attributes(more)
  more.auto_pad = operator.among("NOTSET", PADDINGS)
  for _, name in ipairs({ "kernel_shape", "strides", "dilations", "pads" }) do
    more[name] = operator.INTS
  end
  return more
end

---@param least integer Also the default.
---@return integer[]
function M.numbers(given, name, count, least)
  given = given and #given > 0 and given or list.make(count, least)
  local valid = #given == count and list.all(given, function(n) return n >= least and n < LIMIT end)
  check(valid, "%s must be %d numbers from %d to %d", name, count, least, LIMIT - 1)
  return given
end

---@param x onnx.Value
---@param kernel integer[]
---@return onnx.Window # With the padding that `pads` gives.
function M.read(node, x, kernel)
  local count = x.rank - 2
  check(count >= 1 and count <= 3, "only 1 to 3 spatial axes are supported, not %d", count)
  check(x.count ~= 0, "an empty input is not supported")
  check(#kernel == count, "the kernel %s does not fit the input", list.text(kernel))
  local pads = M.numbers(node.pads, "pads", 2 * count, 0)
  check(
    node.auto_pad == "NOTSET" or math.max(table.unpack(pads)) == 0,
    "it has both pads and auto_pad"
  )
  local window = {
    sizes = list.part(x.shape, 3),
    kernel = M.numbers(kernel, "the kernel's shape", count, 1),
    strides = M.numbers(node.strides, "strides", count, 1),
    dilations = M.numbers(node.dilations, "dilations", count, 1),
    before = list.part(pads, 1, count),
    after = list.part(pads, count + 1),
  }
  window.spans = list.map(kernel, function(size, i) return (size - 1) * window.dilations[i] + 1 end)
  return window
end

---Shares padding between the ends of an axis.
---@param window onnx.Window
function M.share(window, i, total, more_after)
  window.before[i] = more_after and total // 2 or total - total // 2
  window.after[i] = total - window.before[i]
end

---Applies `auto_pad`.
---@param window onnx.Window
---@param round_up? boolean Keep a last window that runs past the padding.
---@return integer[] # The output's size on each spatial axis.
function M.slide(node, window, round_up)
  return list.map(window.sizes, function(size, i)
    local stride, span = window.strides[i], window.spans[i]
    if node.auto_pad:find("SAME") then
      local total = (size - 1) // stride * stride + span - size
      M.share(window, i, Size.max(total, 0), node.auto_pad == "SAME_UPPER")
    end
    local room = size + window.before[i] + window.after[i] - span + (round_up and stride - 1 or 0)
    check(room >= 0, "the kernel is larger than the padded input")
    local last = round_up and Size.min(room, size + window.before[i] - 1) or room
    return last // stride + 1
  end)
end

return M
