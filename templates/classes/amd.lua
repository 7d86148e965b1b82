-- AMD GPUs, and Samsung's Xclipse.

---@type kiln.Class
return require("derive_class")({
  name = "amd",
  storage = "image_buffer",
  aligned_pointers = true,
  local_memory = true,
  mad = true,
  fma = true,
})
