-- The names that a template sees. An undefined one is an error.

local native = require("native")
local target = require("lang.target")
local types = require("lang.types")

local M = {}

local globals = _G

local shared = {
  class = target.class,
  types = types.all,
  float = types.float_literal,
  needs = native.declares,
  quirk = native.quirk,
  unsupported = function(why) native.skip(tostring(why)) end,
}

---@type table<string, fun(): any>
local computed = {
  backend = native.backend,
  precision = target.precision,
  FLT = target.flt,
  storage = function() return target.storage end,
}

---@param name string
---@param ... table Where it might have been.
local function undefined(name, ...)
  local names = {}
  for _, place in ipairs({ ... }) do
    for key in pairs(place) do
      names[#names + 1] = key
    end
  end
  error(("undefined name '%s'%s"):format(name, native.hint(name, names)))
end

---@param parent table
---@param names? table
---@return table
local function child_of(parent, names)
  local child = setmetatable({}, { __index = parent })
  for key, value in pairs(names or {}) do
    child[key] = value
  end
  child.include = function(path, inner) return native.include(path, child_of(child, inner)) end
  return child
end

---@param link integer Whose names expressions use.
---@param params table
---@param find fun(name: string): table Gives `args.NAME`.
---@return table
function M.new(link, params, find)
  local own = {
    params = params,
    args = setmetatable({}, { __index = function(_, name) return find(name) end }),
    uniform = function(expression) return types.literal(native.uniform(link, expression)) end,
    known = function(expression) return native.known(link, expression) end,
    prelude = function(emit) native.prelude(link, emit) end,
  }
  return child_of(setmetatable(own, {
    __index = function(_, name)
      if params[name] ~= nil then return params[name] end
      if computed[name] then return computed[name]() end
      return shared[name]
        or name ~= "_G" and globals[name]
        or undefined(name, params, own, shared, computed)
    end,
  }))
end

return M
