-- Rows of a dense picture, taken as plain runs of elements.

local objects = require("objects")

local M = {}

---An expression for specs: in each picture, the elements of a row follow each other.
---@param ... string Tensors.
---@return string
function M.packed(...)
  local form = "@.strides[-2] == @.channels && (@.channels == 1 || @.strides[-1] == 1)"
  local terms = {}
  for i, name in ipairs({ ... }) do
    terms[i] = form:gsub("@", name)
  end
  return table.concat(terms, " && ")
end

---An expression for specs: each row starts at an address that is a whole number of runs.
---@param name string A tensor.
---@param run string Elements.
---@return string
function M.aligned(name, run)
  local form = "@.alignment >= # * @.element_size && @.broadcast_strides[-3] % # == 0"
    .. " && @.broadcast_strides[-4] % # == 0"
  return (form:gsub("[@#]", { ["@"] = name, ["#"] = run }))
end

---Code for the index of a row's first element.
---@param env table The template's `_ENV`.
---@param name string A tensor.
---@param y string
---@return string
function M.start(env, name, y)
  local pitch = env.uniform(name .. ".broadcast_strides[-3]")
  return ("(%s) * %s + b * %s"):format(y, pitch, env.uniform(name .. ".broadcast_strides[-4]"))
end

---Whether the code that is linked to a tensor can take a vector that runs across pixels.
---@param tensor kiln.Object
---@return boolean
function M.takes_runs(tensor)
  if not tensor.linked then return true end
  local links = objects.links()
  if links.store or tensor.stored ~= tensor.element then return false end
  for _, link in ipairs(links) do
    if link.store or link.coordinates or not link.lanewise then return false end
    for _, argument in ipairs(link) do
      local read = argument.operand and not argument.chain
      if read and objects.get(argument.value).kind ~= "scalar" then return false end
    end
  end
  return true
end

return M
