-- Expressions for the variants of desktop.yaml, and for the Winograd that multiplies as they do.
-- Each function takes the spec's `_ENV`.
local cost = require("kernels.tiled.cost")

local M = {}

-- A device with less is a small one, which the kernels of gemm.yaml suit better.
local roomy = "device.local_memory >= 32768 && device.max_workgroup >= 256"

---The class nvidia has variants of its own, but most of those for halves need PTX.
---@param env table
---@return string
function M.offered(env)
  if env.class.own_tiles and (env.precision == "f32" or env.backend == "opencl") then
    return "0"
  end
  return "reduction > 0 && max(rows, columns, reduction) < 1 << 29 && " .. roomy
end

---A device may lack a shape, and glslang all of them. No sample device answers the last term, so in
---a step of fixed shapes these variants displace only those with as many sub-groups.
---@param env table
---@return string
function M.offers_matrices(env)
  return M.offered(env) .. " && device.wave_size >= least_wave && device.max_workgroup >= threads"
end

---Tensor cores outrun it, so the class nvidia has it in halves only where there is no PTX.
---@param env table
---@return string
function M.offers_winograd(env)
  return env.class.own_tiles and env.precision ~= "f32" and env.backend == "opencl" and "0" or roomy
end

---Puts in the number of cores that hold work-groups. Intel's OpenCL, whose waves are of 16, counts
---execution units, of which a core has 8 or more. Some drivers of shaders give no count, which Kiln
---takes for 1.
---@param formula string
---@return string
local function on_cores(formula)
  local form = "(@ == 1 ? 16 : device.wave_size == 16 ? ceil_div(@, 8) : @)"
  local cores = form:gsub("@", "device.compute_units")
  return (formula:gsub("device%.compute_units", cores))
end

---@param env table
---@return string
function M.cost(env) return on_cores(cost.product(env.params)) end

---The transforms are two more dispatches, whose time goes into moving floats.
---@param env table
---@return string
function M.winograd_cost(env)
  local floats = "(points + tile_w * tile_h) * tiles * (src.channels + outputs)"
  return on_cores(("9 + %s * 1.7e-4 / device.compute_units + "):format(floats)) .. M.cost(env)
end

return M
