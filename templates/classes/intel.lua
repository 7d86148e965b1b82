-- Intel GPUs.

---@type kiln.Class
return require("derive_class")({
  name = "intel",
  storage = "dense",
  few_registers = true,
  extra_storages = { "buffer" },
  aligned_pointers = true,
  local_memory = true,
  fma = true,
  devices = {
    { compute_units = 1024, wave_size = 16, local_memory = 64 << 10 },
    { compute_units = 1, wave_size = 32, local_memory = 64 << 10 }, -- Vulkan gives no count.
    { compute_units = 96, wave_size = 16, local_memory = 64 << 10 },
  },
})
