-- Operators that read pictures at places that a tensor gives.
local Array = require("onnx.array")
local Value = require("onnx.value")
local check = require("common.check")
local compute = require("onnx.compute")
local list = require("onnx.list")
local move = require("onnx.move")
local operator = require("onnx.operator")

local among, define = operator.among, operator.define
local ops = {}

-- Opset 20 renamed the modes.
local MODES = { nearest = 0, linear = 1, bilinear = 1, cubic = 2, bicubic = 2 }
local PADDINGS = { zeros = 0, border = 1, reflection = 2 }

ops.GridSample = define("x:real grid:real", {
  align_corners = 0,
  mode = among("linear", MODES),
  padding_mode = among("zeros", PADDINGS),
}, function(node, x, grid)
  check(x.rank == 4 or x.rank == 5, "only 2 or 3 spatial axes are supported")
  check(x.count ~= 0, "an empty input is not supported")
  local fits = grid.rank == x.rank and grid.shape[1] == x.shape[1]
    and grid.shape[x.rank] == x.rank - 2
  check(fits, "the grid %s does not fit the input %s", list.text(grid.shape), list.text(x.shape))
  local order = list.channels_last(x.rank)
  local with = { src = x:laid(order), grid = grid:laid(), mode = MODES[node.mode] }
  with.padding, with.align_corners = PADDINGS[node.padding_mode], node.align_corners ~= 0 or nil
  local shape = list.join(list.part(x.shape, 1, 2), list.part(grid.shape, 2, x.rank - 1))
  return Value.step(x.rank == 5 and "grid_sample3d" or "grid_sample", with, x.type, shape, order)
end)

ops.AffineGrid = define("theta:real size:index!", { align_corners = 0 }, function(node, theta, size)
  local sizes = size:numbers()
  local rank, count = #sizes, #sizes - 2
  local fits = (count == 2 or count == 3)
    and list.equal(theta.shape, { sizes[1], count, count + 1 })
  check(fits, "theta %s does not fit the size %s", list.text(theta.shape), list.text(sizes))
  local point = list.join({ sizes[1] }, list.make(count, 1), { count })
  local function column(i) return move.part(theta, 3, i - 1, 1):reshape(point) end
  local grid = column(count + 1)
  for i = 1, count do
    local length = sizes[rank + 1 - i]
    local function place(at)
      if node.align_corners == 0 then return (2 * at + 1) / length - 1 end
      return 2 * at / math.max(length - 1, 1) - 1
    end
    local places = Value.constant(Array.generate(theta.type, { length }, place))
    grid = compute.add(grid, compute.mul(column(i), places:along(rank - i, rank)))
  end
  return grid
end)

local POOLINGS = { avg = 0, max = 1 }

ops.RoiAlign = define("x:real rois:same batch_indices:index", {
  coordinate_transformation_mode = among("half_pixel", list.set("half_pixel output_half_pixel")),
  mode = among("avg", POOLINGS),
  output_height = 1,
  output_width = 1,
  sampling_ratio = 0,
  spatial_scale = 1.0,
}, function(node, x, rois, pictures)
  local fits = x.rank == 4 and pictures.rank == 1 and list.equal(rois.shape, { pictures.count, 4 })
  check(fits, "it needs pictures, and four numbers and an index for each region")
  check(x.count ~= 0, "an empty input is not supported")
  local height, width, samples = node.output_height, node.output_width, node.sampling_ratio
  check(height >= 1 and width >= 1, "the output's height and width must be positive")
  check(samples >= 0 and samples <= 1024, "sampling_ratio must be from 0 to 1024")
  local order = list.channels_last(4)
  local with = { src = x:laid(order), boxes = rois:laid(), pictures = pictures:laid() }
  with.height, with.width, with.samples, with.scale = height, width, samples, node.spatial_scale
  with.aligned = node.opset >= 16 and node.coordinate_transformation_mode == "half_pixel"
  with.mode = POOLINGS[node.mode]
  return Value.step("roi_align", with, x.type, { pictures.count, x.shape[2], height, width }, order)
end)

return ops
