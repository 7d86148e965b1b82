-- Any CPU, whoever wrote its driver.

---@type kiln.Class
return require("derive_class")({
  name = "cpu",
  storage = "dense",
  gpu = false,
  vector_bytes = 64,
  devices = {
    { compute_units = 4, vector_width = 16 },
    { compute_units = 32, vector_width = 16 },
    { compute_units = 8, vector_width = 8 },
    { compute_units = 8, vector_width = 4 },
  },
})
