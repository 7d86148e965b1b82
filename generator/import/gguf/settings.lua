-- A model's sizes and constants, from its metadata. A key of the architecture that is not
-- understood is refused, since it might change the result.

---@alias gguf.Setting string|number|boolean|{length: integer}

---@class gguf.Model
---@field layers integer
---@field width integer
---@field hidden integer The width inside a feed-forward block.
---@field heads integer
---@field groups integer Heads of keys and values.
---@field head_size integer
---@field vocabulary integer
---@field trained integer The context that it was made for.
---@field context integer
---@field prompt integer The most tokens in one run.
---@field epsilon number
---@field base number Of the rotation's frequencies.
---@field scale number Of positions.

local DEFAULT_CONTEXT = 4096
local MAX_LAYERS = 400 -- Their caches and steps are within a pipeline's limits.
local MAX_SIZE, MAX_ELEMENTS = 1 << 24, (1 << 30) - 1

-- The value with which each of these does nothing.
local NEUTRAL = {
  ["attention.causal"] = true,
  ["attention.clamp_kqv"] = 0,
  ["attention.max_alibi_bias"] = 0,
  attn_logit_softcapping = 0,
  expert_count = 0,
  expert_group_count = 0,
  expert_group_used_count = 0,
  expert_used_count = 0,
  final_logit_softcapping = 0,
  pooling_type = 0,
  ["rope.scaling.attn_factor"] = 1,
  tensor_data_layout = "Meta AI original pth",
  use_parallel_residual = false,
}
-- These matter only to kinds of scaling that are refused.
local IDLE = { ["rope.scaling.finetuned"] = true, ["rope.scaling.original_context_length"] = true }
-- What the kernels need of the sizes.
local MULTIPLES = {
  { "embedding_length", "width", 8 },
  { "feed_forward_length", "hidden", 8 },
  { "attention.key_length", "head_size", 4 },
}

---@class gguf.Keys
---@field all table<string, gguf.Setting>
---@field prefix string
---@field read table<string, boolean>
---@field refusals common.Refusals
local Keys = {}
Keys.__index = Keys

---@param value gguf.Setting?
---@return string
local function shown(value)
  if type(value) == "table" then return "a list" end
  if type(value) == "string" then return "'" .. value .. "'" end
  return math.type(value) == "float" and ("%g"):format(value) or tostring(value)
end

---@param key string
---@return any
function Keys:get(key)
  self.read[key] = true
  return self.all[self.prefix .. key]
end

---@param key string
---@param reason string A format for the values that follow.
function Keys:refuse(key, reason, ...)
  self.refusals:add("setting", self.prefix .. key, reason:format(...))
end

---@param key string
---@param default integer? If it may be left out.
---@param most integer?
---@return integer # Something valid, even after a refusal.
function Keys:count(key, default, most)
  local value = self:get(key)
  if value == nil then value = default end
  most = most or MAX_SIZE
  if math.type(value) == "integer" and value >= 1 and value <= most then return value end
  local wanted = "must be a whole number from 1 to %d, not %s"
  self:refuse(key, value == nil and "is missing" or wanted, most, shown(value))
  return 1
end

---@param key string
---@param least number
---@param default number? If it may be left out.
---@return number # Something valid, even after a refusal.
function Keys:real(key, least, default)
  local value = self:get(key)
  if value == nil then value = default end
  if type(value) == "number" and value >= least and value <= 1e30 then return value + 0.0 end
  local wanted = "must be a number from %g to 1e30, not %s"
  self:refuse(key, value == nil and "is missing" or wanted, least, shown(value))
  return 1.0
end

---Refuses any other value, if the key is there.
---@param key string
---@param wanted gguf.Setting
function Keys:expect(key, wanted)
  local value = self:get(key)
  if value == nil or value == wanted then return end
  self:refuse(key, "is %s, but only %s is supported", shown(value), shown(wanted))
end

function Keys:refuse_unread()
  for name in pairs(self.all) do
    local key = name:sub(1, #self.prefix) == self.prefix and name:sub(#self.prefix + 1)
    if key and NEUTRAL[key] ~= nil then
      self:expect(key, NEUTRAL[key])
    elseif key and not self.read[key] and not IDLE[key] then
      self:refuse(key, "not supported, and may change the result")
    end
  end
end

---@param keys gguf.Keys
---@return number
local function position_scale(keys)
  local kind, old = keys:get("rope.scaling.type"), keys:get("rope.scale_linear")
  local factor = keys:get("rope.scaling.factor")
  if kind == "none" then return 1.0 end
  if kind ~= nil and kind ~= "linear" then
    local form = "is %s, but only 'none' and 'linear' are supported"
    keys:refuse("rope.scaling.type", form, shown(kind))
  end
  if (factor or old) == 0 then return 1.0 end
  return 1 / keys:real(factor == nil and "rope.scale_linear" or "rope.scaling.factor", 1 / 128, 1)
end

---A sliding window does nothing while the whole context lies in it.
---@param keys gguf.Keys
---@param asked integer?
---@param trained integer
---@return integer
local function choose_context(keys, asked, trained)
  local key = "attention.sliding_window"
  local window = (keys:get(key) or 0) == 0 and math.maxinteger or keys:count(key, nil, MAX_ELEMENTS)
  if asked and asked > window then
    keys:refuse(key, "is not supported; give --context %d or less, where it does nothing", window)
  end
  return asked or math.min(trained, window, DEFAULT_CONTEXT)
end

---@param request gguf.Request
---@param keys gguf.Keys
---@return integer
local function count_vocabulary(request, keys)
  local words = request.settings["tokenizer.ggml.tokens"]
  local listed = type(words) == "table" and words.length or nil
  local embedding = request.tensors["token_embd.weight"]
  local count = keys:count("vocab_size", listed or embedding and embedding.shape[1] or 1)
  if listed and listed ~= count then
    keys:refuse("vocab_size", "is %d, but the file lists %d tokens", count, listed)
  end
  return count
end

---@param model gguf.Model
---@param keys gguf.Keys
local function check_sizes(model, keys)
  if model.heads % model.groups ~= 0 then
    local reason = "is %d, which does not divide the %d heads"
    keys:refuse("attention.head_count_kv", reason, model.groups, model.heads)
  end
  for _, rule in ipairs(MULTIPLES) do
    local key, size, multiple = rule[1], model[rule[2]], rule[3]
    if size % multiple ~= 0 then
      keys:refuse(key, "is %d, but must be a multiple of %d", size, multiple)
    end
  end
  if model.heads * model.head_size % 8 ~= 0 then
    keys:refuse("attention.head_count", "the heads' channels together must be a multiple of 8")
  end
  keys:expect("attention.value_length", model.head_size)
  keys:expect("rope.dimension_count", model.head_size)
  keys:expect("embedding_length_out", model.width)
end

---@param model gguf.Model
---@param refusals common.Refusals
local function check_room(model, refusals)
  local function limit(option, count, most)
    if count <= most then return end
    local reason = "a tensor would have 2^30 elements; give --%s %d or less"
    refusals:add(option, tostring(count), reason:format(option, most))
  end
  local projected = (model.heads + 2 * model.groups) * model.head_size
  local widest = math.max(model.width, model.hidden, projected)
  limit("context", model.context, MAX_ELEMENTS // (model.groups * model.head_size))
  limit("prompt", model.prompt, MAX_ELEMENTS // widest)
end

---@param request gguf.Request
---@param refusals common.Refusals
---@return gguf.Model
return function(request, refusals)
  local function under(prefix)
    local keys = { all = request.settings, prefix = prefix .. ".", read = {}, refusals = refusals }
    return setmetatable(keys, Keys)
  end
  local general, keys = under("general"), under(request.settings["general.architecture"])
  general:expect("type", "model")
  general:expect("quantization_version", 2)

  local width, heads = keys:count("embedding_length"), keys:count("attention.head_count")
  local trained = keys:count("context_length", nil, MAX_ELEMENTS)
  local model = {
    layers = keys:count("block_count", nil, MAX_LAYERS),
    width = width,
    hidden = keys:count("feed_forward_length"),
    heads = heads,
    groups = keys:count("attention.head_count_kv", heads),
    head_size = keys:count("attention.key_length", math.max(width // heads, 1)),
    vocabulary = count_vocabulary(request, keys),
    trained = trained,
    context = choose_context(keys, request.context, trained),
    epsilon = keys:real("attention.layer_norm_rms_epsilon", 0),
    base = keys:real("rope.freq_base", 1, 10000),
    scale = position_scale(keys),
  }
  model.prompt = math.min(request.prompt or model.context, model.context)
  refusals:raise()
  check_sizes(model, keys)
  check_room(model, refusals)
  keys:refuse_unread()
  return model
end
