-- The `cost` of attention's variants, in microseconds.
local tiled = require("kernels.tiled.cost")

---@param params {timing: kiln.Timing, tile_n: integer}
---@return string
return function(params)
  -- Under a causal mask, a task sees on average the keys of the middle query.
  local keys = "min(part_keys, seen_keys - (causal ? min(q.width, seen_keys) / 2 : 0))"
  local steps = ("ceil_div(%s, %d)"):format(keys, params.tile_n)
  return tiled.waves(params.timing, "(tasks * parts)", steps)
end
