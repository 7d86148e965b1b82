-- The estimated microseconds of each GPU form of a fold, as expressions for `cost`.
-- `reads` is 1 for a reduction, and 2 for a normalisation, which also writes the tensor.

local LATENCY = 0.9 -- Microseconds for a load, while memory is busy.
-- Bytes in a microsecond: a compute unit's share of the memory's, and what one work-group can draw.
local SHARE, DRAW = 22000, 40000

---The time is set by the memory, by too few work-groups, or by one work-item's waits. Where two are
---near, they overlap only in part.
---@param passes string How many times the tensor is moved, with a margin for wasted work.
---@param groups string
---@param waits string The batches that a work-item loads, one after another.
---@return string
local function time(passes, groups, waits)
  local rate = ("min(%d * units, %d * max(%s, 1))"):format(SHARE, DRAW, groups)
  local moving = ("(%s) * src.count * src.element_size / %s"):format(passes, rate)
  return ("sqrt(pow(%s, 2) + pow(%s * %s, 2))"):format(moving, LATENCY, waits)
end

-- The forms for any axis keep a state for each lane, which along a row is wasted. Accesses of under
-- 16 bytes leave the memory idle at times.
local ANY_AXIS = "(2 * reads - 1) * (rows ? 1.5 + 64.0 / n : 1.0) * (lanes > 4 ? 1.25 : 1.0)"

return {
  held = time("2.0", "outer * team / group", "1"),
  -- Rows whose length is a multiple of 8 start in the same few banks of local memory. So do the
  -- members of a wide team, which tells where each goes over the row three times.
  staged = time(
    "1.15 * reads * max(n > 64 && reads > 1 ? 2.5 : 1, min(n & -n, 32) / 4)",
    "ceil_div(outer, group_rows)",
    "2"
  ),
  -- Each row costs as much as a few more elements, and many more if its ends are loose.
  streamed = time(
    "(2 * reads - 1) * (1 + (n % vector ? 64.0 : 8.0) / n)",
    "outer * team / group",
    "reads * ceil_div(n, 4 * batch * team)"
  ),
  team = time(ANY_AXIS, "items / group", "reads * ceil_div(steps, batch * team)"),
  split = time(ANY_AXIS, "items / group * parts", "reads * ceil_div(chunk, batch * team)") .. "+ 4",
}
