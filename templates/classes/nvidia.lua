-- NVIDIA GPUs. Their caches serve plain buffers well, so tensors stay the caller's own.

---@type kiln.Class
return require("derive_class")({
  name = "nvidia",
  storage = "dense",
  aligned_pointers = true,
  halves_as_words = true,
  local_memory = true,
  own_tiles = true,
  fma = true,
  close_natives = true,
  devices = {
    { compute_units = 132, wave_size = 32, local_memory = 48 << 10 },
    { compute_units = 72, wave_size = 32, local_memory = 48 << 10, lacks = { "wgmma" } },
    { compute_units = 24, wave_size = 32, local_memory = 48 << 10, lacks = { "wgmma" } },
  },
})
