-- The steps of a decoder: in each layer, attention and then a gated feed-forward block, each of
-- which normalises its input and adds to it.

---@class gguf.Architecture
---@field neighbours boolean Rotation pairs a channel with the next, or else across the halves.
---@field biases table<string, boolean> The products that may have one.
---@field divisors string? A tensor that divides the rotation's frequencies, if the file has it.
---@field head_norms boolean? Each head of the queries and keys is normalised.

---@class gguf.Decoder
---@field architecture gguf.Architecture
---@field model gguf.Model
---@field weights gguf.Weights
---@field spec gguf.Spec
---@field prefix string Of the names in the layer at hand.
local Decoder = {}
Decoder.__index = Decoder

---@alias gguf.Matrix {[1]: string, [2]: integer} Its name within the layer, and its rows.

local ORDINALS = { "", "2", "3" }

---@param op string
---@param name string
---@param with gguf.Pairs
---@param params gguf.Pairs?
---@return string
function Decoder:step(op, name, with, params)
  return self.spec:step(op, self.prefix .. name, with, params)
end

---@param name string
---@param length integer
---@return string
function Decoder:vector(name, length)
  return (self.weights:take(self.prefix .. name, { length }))
end

---@param name string Of a product.
---@param matrices gguf.Matrix[]
---@return boolean
function Decoder:has_bias(name, matrices)
  for _, matrix in ipairs(self.architecture.biases[name] and matrices or {}) do
    if self.weights:has(self.prefix .. matrix[1] .. ".bias") then return true end
  end
  return false
end

---@param op string
---@param name string
---@param src string
---@param columns integer
---@param matrices gguf.Matrix[]
---@param norm string? The gain with which `src` is normalised first.
---@return string
function Decoder:product(op, name, src, columns, matrices, norm)
  local with, params = { "src", src }, {}
  local function add(entries, key, value)
    entries[#entries + 1] = key
    entries[#entries + 1] = value
  end
  for i, matrix in ipairs(matrices) do
    local shape = { matrix[2], columns }
    local tensor, format = self.weights:take(self.prefix .. matrix[1] .. ".weight", shape)
    add(with, "weights" .. ORDINALS[i], tensor)
    add(params, "format" .. ORDINALS[i], format)
    if op == "block_swiglu" and self:has_bias(matrix[1], { matrix }) then
      add(with, "bias" .. ORDINALS[i], self:vector(matrix[1] .. ".bias", matrix[2]))
    end
  end
  if norm then
    add(with, "gain", self:vector(norm .. ".weight", columns))
    add(with, "epsilon", self.model.epsilon)
  end
  return self:step(op, name, with, params)
end

---@param name string Of the product.
---@param result string
---@param matrices gguf.Matrix[]
---@return string
function Decoder:add_bias(name, result, matrices)
  if not self:has_bias(name, matrices) then return result end
  local biases = {}
  for i, matrix in ipairs(matrices) do
    biases[i] = self:vector(matrix[1] .. ".bias", matrix[2])
  end
  local parts = { "a", biases[1], "b", biases[2], "c", biases[3] }
  local bias = biases[2] and self:step("concat", name .. "_biases", parts) or biases[1]
  return self:step("add", name .. "_biased", { "a", result, "b", bias })
end

---The results of one matrix or several, side by side, with their biases.
---@param name string
---@param src string
---@param columns integer
---@param matrices gguf.Matrix[]
---@param norm string?
---@return string
function Decoder:linear(name, src, columns, matrices, norm)
  local result = self:product("block_matmul", name, src, columns, matrices, norm)
  return self:add_bias(name, result, matrices)
end

---@param x string
---@return string # The heads of each token, side by side.
function Decoder:attend(x)
  local model, kind = self.model, self.architecture
  local size = model.head_size
  local queries, keys = model.heads * size, model.groups * size
  local matrices = self.weights:has(self.prefix .. "attn_qkv.weight")
      and { { "attn_qkv", queries + 2 * keys } }
    or { { "attn_q", queries }, { "attn_k", keys }, { "attn_v", keys } }
  local qkv = self:linear("attn_qkv", x, model.width, matrices, "attn_norm")

  local shape = { model.groups, model.context, size }
  local k = self.spec:cache(self.prefix .. "keys", shape)
  local v = self.spec:cache(self.prefix .. "values", shape)
  local divided = kind.divisors and self.weights:has(kind.divisors)
  local q = self:step("rotary_cache", "queries", {
    "src", qkv, "keys", k, "values", v, "position", "position",
    "base", model.base, "neighbours", kind.neighbours,
    "scale", model.scale ~= 1 and model.scale or nil,
    "divisors", divided and self.weights:take(kind.divisors, { size // 2 }) or nil,
    "q_gain", kind.head_norms and self:vector("attn_q_norm.weight", size),
    "k_gain", kind.head_norms and self:vector("attn_k_norm.weight", size),
    "epsilon", kind.head_norms and model.epsilon,
  })
  local with = { "q", q, "k", k, "v", v, "position", "position" }
  local heads = self:step("cached_attention", "heads", with)
  return self:step("reshape", "attended", { "src", heads, "shape", { "count", queries } })
end

---@param name string
---@param x string
---@return string
function Decoder:last_token(name, x)
  return self:step("slice", name, { "src", x, "starts", { -1 }, "ends", { "count" } })
end

---@param x string
---@param is_last boolean Then only one token is of use, once all are in the cache.
---@return string
function Decoder:layer(x, is_last)
  local model = self.model
  local function add_product(name, sum, src, columns)
    local result = self:linear(name, src, columns, { { name, model.width } })
    x = self:step("add", sum, { "a", result, "b", x })
  end
  local attended = self:attend(x)
  if is_last then
    attended, x = self:last_token("last_attended", attended), self:last_token("last_input", x)
  end
  add_product("attn_output", "middle", attended, model.heads * model.head_size)
  local halves = { { "ffn_gate", model.hidden }, { "ffn_up", model.hidden } }
  local gated = self:product("block_swiglu", "gated", x, model.width, halves, "ffn_norm")
  add_product("ffn_down", "result", gated, model.hidden)
  return x
end

---@return string
function Decoder:embed()
  local shape = { self.model.vocabulary, self.model.width }
  local embedding, format = self.weights:take("token_embd.weight", shape)
  local with = { "weights", embedding, "indices", "tokens" }
  return self:step("block_gather", "embedded", with, { "format", format })
end

---A file with no output matrix uses the embedding.
---@param x string
function Decoder:predict(x)
  local words = self.model.vocabulary
  local matrix = { self.weights:has("output.weight") and "output" or "token_embd", words }
  x = self:product("block_matmul", "output", x, self.model.width, { matrix }, "output_norm")
  x = self:add_bias("output", x, { { "output", words } })
  self:step("reshape", "logits", { "src", x, "shape", { words } })
end

---@param architecture gguf.Architecture
---@param model gguf.Model
---@param weights gguf.Weights
---@param spec gguf.Spec
return function(architecture, model, weights, spec)
  local self = setmetatable({ architecture = architecture, model = model, prefix = "" }, Decoder)
  self.weights, self.spec = weights, spec
  local x = self:embed()
  for layer = 0, model.layers - 1 do
    spec:comment("Layer " .. layer)
    self.prefix = ("blk.%d."):format(layer)
    x = self:layer(x, layer == model.layers - 1)
  end
  self.prefix = ""
  spec:comment("The output")
  self:predict(x)
end
