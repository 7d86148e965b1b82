-- Intel GPUs.

---@type kiln.Class
return require("derive_class")({
  name = "intel",
  storage = "dense",
  extra_storages = { "buffer" },
  aligned_pointers = true,
  local_memory = true,
  fma = true,
})
