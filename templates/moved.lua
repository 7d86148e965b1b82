-- Where `require` finds the modules that users' templates know by an earlier name.

---@type table<string, string>
local moved = {}
for name in ("code elementwise frame images memory rules scalars target types"):gmatch("%S+") do
  moved["opencl." .. name] = "targets.opencl." .. name
end
return moved
