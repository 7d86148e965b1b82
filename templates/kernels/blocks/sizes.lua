-- Expressions for the specs of ops on blocks. Each function takes the op's params.

local layout = require("kernels.blocks.layout")

local M = {}

---@param params table
---@param joint string
---@param term fun(matrix: kiln.Matrix): string
---@return string
local function joined(params, joint, term)
  local terms = {}
  for i, matrix in ipairs(layout.matrices(params)) do
    terms[i] = term(matrix)
  end
  return "(" .. table.concat(terms, joint) .. ")"
end

---@param matrix kiln.Matrix
---@return string
local function columns(matrix)
  local format = matrix.format
  return ("%s.channels / %d * %d"):format(matrix.name, format.bytes, format.elements)
end

---@param params table
---@return string
function M.inputs(params) return columns(layout.matrices(params)[1]) end

---@param params table
---@return string
function M.outputs(params)
  return joined(params, " + ", function(matrix) return matrix.outputs end)
end

---@param params table
---@return string # Of the scratch.
function M.words(params)
  local matrices = layout.matrices(params)
  return matrices[#matrices].stop
end

---@param params table
---@return string # Whether each matrix has contiguous rows of whole blocks, all of one length.
function M.agree(params)
  return joined(params, " && ", function(matrix)
    local form = "@.rank == 2 && @.strides[-1] == 1 && @.channels %% %d == 0 && %s == inputs"
    return form:gsub("@", matrix.name):format(matrix.format.bytes, columns(matrix))
  end)
end

---@param params table
---@return string # For messages.
function M.formats(params)
  local names = {}
  for i, matrix in ipairs(layout.matrices(params)) do
    names[i] = matrix.name .. " in " .. matrix.format.name
  end
  return table.concat(names, ", ")
end

---@param params table
---@return string # Whether no matrix has more digits than a half.
function M.suit_halves(params)
  return joined(params, " && ", function(matrix) return matrix.format.bits .. " <= 16" end)
end

---@param params table
---@param span integer|string
---@return string # How many jobs of `span` tiles cover the results, each within one matrix.
function M.jobs(params, span)
  ---@param matrix kiln.Matrix
  ---@return string
  local function jobs(matrix) return ("ceil_div(%s, %s)"):format(matrix.tiles, span) end
  return params.gated and jobs(layout.matrices(params)[1]) or joined(params, " + ", jobs)
end

return M
