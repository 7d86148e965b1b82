-- The importer's entry: a file's header in, the text of a pipeline out.
local Refusals = require("common.refusals")
local Spec = require("gguf.spec")
local Weights = require("gguf.weights")
local build = require("gguf.decoder")
local check = require("common.check")
local read_settings = require("gguf.settings")

---@class gguf.Request
---@field name string
---@field weights string The file, as the spec names it.
---@field context integer?
---@field prompt integer?
---@field settings table<string, gguf.Setting>
---@field tensors table<string, gguf.Tensor>
---@field architectures string[] The files of architectures/.

---@param request gguf.Request
---@return gguf.Architecture
local function find_architecture(request)
  local name = request.settings["general.architecture"]
  check(type(name) == "string", "the file names no architecture, in 'general.architecture'")
  for _, known in ipairs(request.architectures) do
    if known == name then return (require("gguf.architectures." .. name)) end
  end
  local all = table.concat(request.architectures, ", ")
  return check(false, "the architecture '%s' is not supported; Kiln has %s", name, all)
end

---@param request gguf.Request
---@return string text
---@return string? warning
local function convert(request)
  check(utf8.len(request.weights), "a spec can only name a file whose path is UTF-8")
  local architecture, refusals = find_architecture(request), Refusals.new()
  local model = read_settings(request, refusals)
  refusals:raise()
  local weights, spec = Weights.new(request.tensors, refusals), Spec.new()
  build(architecture, model, weights, spec)
  weights:refuse_unused()
  refusals:raise()
  local beyond = "--context %d is past the %d tokens that the model was trained for"
  return spec:render(request, model),
    model.context > model.trained and beyond:format(model.context, model.trained) or nil
end

---@param request gguf.Request
---@return boolean ok
---@return string text The pipeline, or why there is none.
---@return string? warning
return function(request) return pcall(convert, request) end
