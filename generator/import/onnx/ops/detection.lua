-- Operators that choose by rank.
local Size = require("onnx.size")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")

local define = operator.define
local ops = {}

-- Results are always sorted, which `sorted = 0` allows.
local TOP_K = { axis = -1, k = operator.INT, largest = 1, sorted = 1 }
ops.TopK = define("x:number k:index!?", TOP_K, function(node, x, count)
  local axis = list.axis(node.axis, x.rank)
  check(not count or count.count == 1, "k must be one number")
  local k = count and count:numbers()[1] or operator.required(node, "k")
  local size = x.shape[axis]
  local fits = Size.at_most(0, k) and Size.at_most(k, size)
  check(fits, "k must be from 0 to %s, but is %s", size, k)
  local shape = list.with(x.shape, axis, k)
  local with = { k = k, axis = x:place(axis), smallest = node.largest == 0 or nil }
  local positions = x:through("top_k", with, shape, "long"):typed()
  return move.gather_elements(x, axis, positions), positions
end)

---@param value? onnx.Value
---@return number? # An empty tensor is one that was left out.
local function setting(value, name)
  return value and value.count ~= 0 and operator.scalar(value, name) or nil
end

-- The result has a row for each box that the model's own limit could let through.
ops.NonMaxSuppression = define(
  [[boxes:real scores:same max_output_boxes_per_class:index!? iou_threshold:real!?
  score_threshold:real!?]],
  { center_point_box = operator.among(0, { [0] = true, true }) },
  function(node, boxes, scores, limit, iou_threshold, score_threshold)
    local pictures, classes, count = table.unpack(scores.shape)
    local fits = scores.rank == 3 and list.equal(boxes.shape, { pictures, count, 4 })
    local shapes = { list.text(boxes.shape), list.text(scores.shape) }
    check(fits, "the boxes %s do not fit the scores %s", table.unpack(shapes))
    local with = { boxes = boxes:laid(), scores = scores:laid(), with_count = false }
    local most = math.max(setting(limit, "max_output_boxes_per_class") or 0, 0)
    with.max_per_class = Size.min(math.min(most, Size.most(count)), count)
    with.iou_threshold = setting(iou_threshold, "iou_threshold") or 0.0
    with.score_threshold = setting(score_threshold, "score_threshold")
    with.centred = node.center_point_box == 1 or nil
    check(with.iou_threshold >= 0 and with.iou_threshold <= 1, "iou_threshold must be from 0 to 1")
    local shape = { pictures * classes * with.max_per_class, 3 }
    local selected = Value.step("non_max_suppression", with, "long", shape):typed()
    if selected.tensor then
      local filled = compute.binary("greater_equal", move.part(selected, 2, 0, 1), 0)
      local total = compute.reduce("sum", compute.cast(filled, "long"), { 1 })
      selected.tensor.filled_rows = total:laid(nil, { 1 })
    end
    return selected
  end
)

return ops
