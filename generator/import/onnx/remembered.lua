-- Lets the layers of a model share what they would each compute from the same values.

local NONE = {} -- Stands for an argument that is nil, or NaN.

---@generic F: function
---@param action F Has one result, and always gets as many arguments.
---@return F # Runs it once for the same arguments.
return function(action)
  local known = {}
  return function(...)
    local at, arguments = known, table.pack(...)
    for i = 1, arguments.n do
      local key = arguments[i]
      key = (key == nil or key ~= key) and NONE or key
      at[key] = at[key] or {}
      at = at[key]
    end
    at[known] = at[known] or { action(...) }
    return at[known][1]
  end
end
