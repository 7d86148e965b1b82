-- Qwen 1.5, 2 and 2.5.
---@type gguf.Architecture
return { neighbours = false, biases = { attn_qkv = true, output = true } }
