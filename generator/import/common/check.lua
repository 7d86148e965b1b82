---Refuses the node or model in hand unless the condition holds.
---@param condition any
---@param message string A format for the values that follow.
---@return any condition
return function(condition, message, ...)
  if not condition then error(message:format(...), 0) end
  return condition
end
