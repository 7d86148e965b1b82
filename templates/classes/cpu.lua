-- Any CPU, whoever wrote its driver.

---@type kiln.Class
return require("derive_class")({
  name = "cpu",
  storage = "dense",
  gpu = false,
  vector_bytes = 64,
})
