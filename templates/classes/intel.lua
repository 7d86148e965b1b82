-- Intel GPUs.

---@type kiln.Class
return require("derive_class")({
  name = "intel",
  aligned_pointers = true,
  local_memory = true,
  fma = true,
})
