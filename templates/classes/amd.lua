-- AMD GPUs, and Samsung's Xclipse.

---@type kiln.Class
return require("derive_class")({
  name = "amd",
  storage = "dense",
  extra_storages = { "image_buffer" },
  aligned_pointers = true,
  local_memory = true,
  mad = true,
  fma = true,
})
