-- Expressions for the `cost` of the tiled kernels, in microseconds.
local M = {}

---What one work-group of a variant takes. A spec gives it as the param `timing`, in this order.
---@class kiln.Timing
---@field [1] integer How many groups a compute unit holds at once.
---@field [2] number The time that a wave of groups waits, at its start and end together,
---@field [3] number and in each step.
---@field [4] number The time that a group has its compute unit to itself, at its start and end,
---@field [5] number and in each step.

---The busiest compute unit sets the time, so ragged tiles and a half-empty last wave both count.
---@param timing kiln.Timing
---@param groups string An expression.
---@param steps string Another: how often a group goes round its loop.
---@return string
function M.waves(timing, groups, steps)
  local resident, start, wait, finish, step = table.unpack(timing)
  local share = ("ceil_div(%s, device.compute_units)"):format(groups)
  local form = "ceil_div(%s, %d) * (%s + %s * %s) + %s * (%s + %s * %s)"
  return form:format(share, resident, start, wait, steps, share, finish, step, steps)
end

-- Where rows are aligned only to a slice, each of wgmma_store.cl's stores fills half of a sector.
local SCATTERED_SLICES = "(columns % 8 == 4 ? dst.count * 1.1e-6 : 0.0) + "

---Of product.cl.
---@param params {timing: kiln.Timing, core: string, tile_k: integer, crowd: integer?}
---@return string
function M.product(params)
  if not params.crowd then
    local steps = ("ceil_div(reduction, %d * phases)"):format(params.tile_k)
    local stores = params.core == "wgmma" and SCATTERED_SLICES or ""
    return stores .. M.waves(params.timing, "tile_count", steps)
  end
  -- The join is a dispatch, and the partial sums go to the L2 cache and back.
  return "3.5 + parts * part_length * 2e-6 + "
    .. M.waves(params.timing, "jobs", ("(part_depth / %d)"):format(params.tile_k))
end

---Of product.cl, after pad.cl has copied both operands.
---@param params table
---@return string
function M.padded(params)
  return "4.5 + (rows + columns) * 1.5e-6 * batches * reduction + " .. M.product(params)
end

---Of depthwise.cl.
---@param params {timing: kiln.Timing}
---@return string
function M.depthwise(params)
  local steps = "(reduction / kernel_w * ceil_div(kernel_w, span))"
  return M.waves(params.timing, "ceil_div(blocks, 128)", steps)
end

return M
