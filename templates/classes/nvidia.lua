-- NVIDIA GPUs. Their caches serve plain buffers well, so tensors stay the caller's own.

---@type kiln.Class
return require("derive_class")({
  name = "nvidia",
  storage = "dense",
  aligned_pointers = true,
  local_memory = true,
  fma = true,
})
