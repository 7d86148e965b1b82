-- Where `require` finds the modules that users' templates know by an earlier name.

---@type table<string, string>
return {
  ["opencl.code"] = "lang.code",
  ["opencl.elementwise"] = "kernels.elementwise",
  ["opencl.environment"] = "lang.environment",
  ["opencl.frame"] = "targets.opencl.frame",
  ["opencl.images"] = "lang.images",
  ["opencl.kernel"] = "targets.opencl.kernel",
  ["opencl.link"] = "objects.tensor.link",
  ["opencl.memory"] = "lang.memory",
  ["opencl.rules"] = "kernels.rules",
  ["opencl.scalars"] = "lang.scalars",
  ["opencl.target"] = "lang.target",
  ["opencl.types"] = "lang.types",
}
