-- Apple's own GPUs. Only the A7 and A8 gain from local memory.

---@type kiln.Class
return require("derive_class")({
  name = "apple",
  storage = "dense",
  extra_storages = { "buffer" },
  precisions = { "f32", "mixed", "f16" },
  aligned_pointers = true,
  prefers_dot = true,
  fma = true,
  devices = {
    { compute_units = 76, wave_size = 32, local_memory = 32 << 10 },
    { compute_units = 8, wave_size = 32, local_memory = 32 << 10 },
  },
})
