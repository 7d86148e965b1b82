-- Imagination's PowerVR GPUs.

---@type kiln.Class
return require("derive_class")({
  name = "powervr",
  storage = "image2d",
  precisions = { "f32", "mixed", "f16" },
  half_scalars = false,
  aligned_pointers = true,
  local_memory = true,
  prefers_dot = true,
})
