-- AMD GPUs, and Samsung's Xclipse.

---@type kiln.Class
return require("derive_class")({
  name = "amd",
  storage = "dense",
  extra_storages = { "image_buffer" },
  aligned_pointers = true,
  sinks_sums = true,
  local_memory = true,
  mad = true,
  fma = true,
  devices = {
    { compute_units = 104, wave_size = 64, local_memory = 64 << 10 },
    { compute_units = 48, wave_size = 32, local_memory = 64 << 10 },
    { compute_units = 6, wave_size = 32, local_memory = 64 << 10 },
  },
})
