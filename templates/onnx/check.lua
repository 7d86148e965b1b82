---Refuses the node or model in hand unless the condition holds.
---@generic T
---@param condition T
---@param message string A format for the values that follow.
---@return T condition
return function(condition, message, ...)
  if not condition then error(message:format(...), 0) end
  return condition
end
