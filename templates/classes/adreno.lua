-- Qualcomm's Adreno GPUs, which read fastest through the texture cache.

---@type kiln.Class
return require("derive_class")({
  name = "adreno",
  storage = "image2d",
  precisions = { "f32", "mixed", "f16" },
  quirks = { "slow_border_sampler" },
  required_workgroup = false, -- It slows Qualcomm's kernels.
  aligned_pointers = true,
  private_casts = false, -- Mesa keeps it in memory.
  unrolls = false, -- Mesa goes by its own limit.
  mad = true,
})
