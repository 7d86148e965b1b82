-- Arm's Mali and Immortalis GPUs. Their local memory is global memory.

---@type kiln.Class
return require("derive_class")({
  name = "mali",
  storage = "image2d",
  few_registers = true,
  precisions = { "f32", "mixed", "f16" },
  aligned_pointers = true,
  private_casts = false, -- Mesa keeps it in memory.
  unrolls = false, -- Mesa goes by its own limit.
})
