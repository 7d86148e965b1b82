local generic = require("classes.generic")

---@param fields table<string, any> Where the class departs from `generic`.
---@return kiln.Class class A flat table with every field.
return function(fields)
  local class = {}
  for key, value in pairs(generic) do class[key] = value end
  for key, value in pairs(fields) do class[key] = value end
  return class
end
