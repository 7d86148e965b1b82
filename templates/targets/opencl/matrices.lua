-- Cooperative matrices, as the front end sees them: structs, and functions with no body. Only the
-- translation for Vulkan gives them a meaning, in targets/glsl/builtins/matrices.lua.

local code = require("lang.code")
local native = require("native")

local M = {}

M.words = {
  "kiln_matrix_a",
  "kiln_matrix_b",
  "kiln_matrix_c",
  "kiln_matrix_fill",
  "kiln_matrix_load",
  "kiln_matrix_mma",
  "kiln_matrix_store",
  "KILN_ROW_MAJOR",
  "KILN_COLUMN_MAJOR",
}

-- With one member, braces fill a matrix as GLSL's constructor does, so `= {0}` works.
local structs = [[
typedef struct kiln_matrix_a_SHAPE { float kiln_all; } kiln_matrix_a;
typedef struct kiln_matrix_b_SHAPE { float kiln_all; } kiln_matrix_b;
typedef struct kiln_matrix_c_SHAPE { float kiln_all; } kiln_matrix_c;
enum { KILN_ROW_MAJOR, KILN_COLUMN_MAJOR };
kiln_matrix_c kiln_matrix_mma(kiln_matrix_a a, kiln_matrix_b b, kiln_matrix_c c);]]

local held_as = { { "a", "half" }, { "b", "half" }, { "c", "half" }, { "c", "float" } }
local transfer = "__attribute__((overloadable)) %s kiln_matrix_%s"
  .. "(%s matrix, %s *start, uint stride, int layout);"

-- A load's first argument only chooses the overload, and is not evaluated.
local macros = [[
#define kiln_matrix_load(m, at, stride, layout) ((m) = kiln_matrix_load(m, at, stride, layout))
#define kiln_matrix_fill(m, value) ((m) = (kiln_matrix_c){value})]]

---@param params table
---@return string
local function shape_of(params)
  local sizes = {}
  for i, name in ipairs({ "matrix_m", "matrix_n", "matrix_k" }) do
    sizes[i] = params[name]
    if math.type(sizes[i]) ~= "integer" or sizes[i] < 1 or sizes[i] > 1024 then
      local example = "params: {matrix_m: 16, matrix_n: 16, matrix_k: 16}"
      error(("matrices need a size from 1 to 1024 in '%s', as in '%s'"):format(name, example))
    end
  end
  return table.concat(sizes, "x")
end

---@param params table
---@return string
local function declarations(params)
  local lines = { (structs:gsub("SHAPE", shape_of(params))) }
  for _, space in ipairs({ "__global ", "__local " }) do
    for _, form in ipairs(held_as) do
      local matrix, element = "kiln_matrix_" .. form[1], space .. form[2]
      lines[#lines + 1] = transfer:format(matrix, "load", matrix, "const " .. element)
      if form[1] == "c" then
        lines[#lines + 1] = transfer:format("void", "store", matrix, element)
      end
    end
  end
  return code.lines(table.concat(lines, "\n"), macros)
end

---Puts the declarations before the kernel, at the first of the words.
---@param word string
---@param params table The kernel's.
---@param guarded boolean
---@return string word
function M.use(word, params, guarded)
  if not native.needs():find("cooperative_matrix") then
    error(("'%s' needs a variant with 'needs: [cooperative_matrix]'"):format(word))
  elseif guarded then
    error(("'%s' needs whole sub-groups; give 'workgroup' and 'guard: false'"):format(word))
  end
  code.once("kiln_matrix", function() return declarations(params) end)
  return word
end

return M
