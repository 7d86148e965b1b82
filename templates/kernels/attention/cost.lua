-- The `cost` of attention's variants, in microseconds.
local tiled = require("kernels.tiled.cost")

---@param params {timing: kiln.Timing, tile_n: integer, across: integer?, item_s: integer?}
---@return string
return function(params)
  -- Under a causal mask, a task sees on average the keys of the middle query.
  local seen = "most_keys - (causal ? min(queries, most_keys) / 2 : 0)"
  local keys = ("min(ceil_div(most_keys, most_parts), %s)"):format(seen)
  local steps = ("ceil_div(%s, %d)"):format(keys, params.tile_n)
  if params.item_s then
    -- Half of a step scores the whole head, however few of its slices the step then sums.
    local slab = params.across * params.item_s
    steps = ("(%s * (q.slices + %d) / %d.0)"):format(steps, slab, 2 * slab)
  end
  return tiled.waves(params.timing, "(tasks * most_parts)", steps)
end
