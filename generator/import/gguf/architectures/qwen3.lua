-- Qwen 3, without experts.
---@type gguf.Architecture
return { neighbours = false, head_norms = true, biases = { attn_qkv = true } }
