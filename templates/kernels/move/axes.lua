-- Pieces of expressions for the ops that move elements. An axis is counted from the last,
-- which is -1, so that it means the same whatever the rank.
local M = {}

-- The member of a `move_place` for each axis.
M.names = { [-5] = "b", [-4] = "z", [-3] = "y", [-2] = "x", [-1] = "c" }

---@param axis integer
---@param expression string In which `@` is that axis of `src`, counted from the first.
---@param missing integer
---@return string expression The same, or `missing` where `src` has no such axis.
function M.of_src(axis, expression, missing)
  local index = ("(src.rank - %d)"):format(-axis)
  return ("src.rank < %d ? %d : (%s)"):format(-axis, missing, (expression:gsub("@", index)))
end

---@param list string "starts" or "ends".
---@param axis string An expression for an item of that list.
---@return string expression That bound of a slice, brought into range as Python does it.
function M.slice_bound(list, axis)
  local backward = "(steps.length && steps[@] < 0)"
  local given = ("%s[@] + (%s[@] < 0) * src.shape[@]"):format(list, list)
  local bound = ("min(max(%s, -%s), src.shape[@] - %s)"):format(given, backward, backward)
  return (bound:gsub("@", axis))
end

---@param name string One of the tensors of concat.
---@return string condition That it is left out, or has the shape of `a` except along the axis.
function M.joins(name)
  local others = "all(i, a.rank, i - a.rank == along || @.shape[i] == a.shape[i])"
  return (("!@.present || @.rank == a.rank && " .. others):gsub("@", name))
end

---@param tensor string
---@param count string
---@return string expression The number of elements in that many axes, from the last.
local function inner(tensor, count)
  return ("product(n, %s, %s.shape[-1 - n])"):format(count, tensor)
end

---An axis of `whole` must start one of `part`, or go on in memory where the next longer one ends.
---@param part string
---@param whole string A tensor of the same elements in the same order.
---@return string condition That strides can walk `whole` in the shape of `part`.
function M.regroups(part, whole)
  local starts = ("any(k, %s.rank, %s == %s)"):format(part, inner(part, "k"), inner("@", "j"))
  local is_next = ("@.shape[-1 - k] > 1 && %s == %s"):format(inner("@", "k + 1"), inner("@", "j"))
  local adjoins = "@.strides[-1 - k] * @.shape[-1 - k] == @.strides[-1 - j]"
  local form = "all(j, @.rank, !j || @.shape[-1 - j] == 1 || %s || any(k, j, %s && %s))"
  return (form:format(starts, is_next, adjoins):gsub("@", whole))
end

---@param part string
---@param whole string
---@return string expression Where `whole` has the element that is one step along the axis `i`.
function M.regrouped_stride(part, whole)
  local position = ("%s / %s %% @.shape[-1 - j]"):format(inner(part, "-1 - i"), inner("@", "j"))
  local form = "i == -1 && @.channels > 1 ? @.strides[-1] : sum(j, @.rank, %s * @.strides[-1 - j])"
  return (form:format(position):gsub("@", whole))
end

return M
