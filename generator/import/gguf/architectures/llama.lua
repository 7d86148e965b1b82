-- Llama 1 to 3, and what is converted as one of them, such as Mistral and SmolLM.
---@type gguf.Architecture
return {
  neighbours = true,
  divisors = "rope_freqs.weight",
  biases = { attn_qkv = true, attn_output = true, ffn_gate = true, ffn_up = true, ffn_down = true },
}
