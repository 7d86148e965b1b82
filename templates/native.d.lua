---@meta native
-- What the generator's C offers to Lua. `link` is 0 for the op's own names, or n for those of the
-- n-th linked op. A call that reports a fault does not return.

-- luacheck: no unused args
local native = {}

---The value of an expression, if it is known at build time.
---@param link integer
---@param expression string
---@return number?
function native.known(link, expression) end

---The name of a lane that the host fills with the expression, or its value if that is known.
---@param link integer
---@param expression string
---@param name? string What to name it after.
---@param lane? "int"|"low"|"high"|"float"|"half"
---@return string|number
function native.uniform(link, expression, name, lane) end

---The declaration of an argument or of scratch.
---@param name string
---@return table?
function native.value(name) end

---The ops linked into the kernel's output, each a list of its arguments.
---@return table
function native.links() end

---Expands a linked op's code, as a block. Also says whether that uses `out_value`.
---@param link integer
---@param environment table
---@return string code, boolean has_out_value
function native.link_code(link, environment) end

---Puts code before the kernel. It may use selectors.
---@param code string
function native.define(code) end

---Puts the lines that the function emits before the kernel.
---@param link integer
---@param emit function
function native.prelude(link, emit) end

---Expands a template file here.
---@param path string
---@param environment table
---@return any ...
function native.include(path, environment) end

---Whether the spec lists the feature under `needs`.
---@param feature string
---@return boolean
function native.declares(feature) end

---Keeps the variant from devices without the feature.
---@param feature string
function native.need(feature) end

---Every feature needed so far, parted by spaces.
---@return string
function native.needs() end

---@param name string
---@return boolean
function native.quirk(name) end

---@return "opencl"|"gles"|"vulkan"
function native.backend() end

---Leaves the variant out. With `unfuse`, a pipeline tries again with fewer ops linked.
---@param why string
---@param unfuse? boolean
function native.skip(why, unfuse) end

---Notes that the kernel may address that argument by itself, and so may count on its layout.
---@param name string
function native.expose(name) end

---"; did you mean ...?", or what was expected, or "".
---@param wrong string
---@param names string[]
---@return string
function native.hint(wrong, names) end

return native
