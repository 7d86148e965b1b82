local list = require("onnx.list")
local native = require("onnx.native")

-- Widest first, so that every tensor is aligned though the format allows no gaps.
local TYPES = list.words("long ulong float int uint half short ushort char uchar bool")
local SPELLINGS = list.words("I64 U64 F32 I32 U32 F16 I16 U16 I8 U8 BOOL")
-- By this a later import knows that it may replace the file.
local MARK = '"__metadata__":{"generator":"kiln import"}'

---Lays out a safetensors file.
---@param weights onnx.Tensor[]
---@param names table<onnx.Tensor, string> None needs escaping.
---@return string header
---@return onnx.Array[] arrays What follows it.
return function(weights, names)
  local entries, arrays, offset = { MARK }, {}, 0
  for i, type in ipairs(TYPES) do
    for _, weight in ipairs(list.filter(weights, function(each) return each.type == type end)) do
      local after = offset + list.count(weight.shape) * native.element_size(type)
      local entry = '"%s":{"dtype":"%s","shape":[%s],"data_offsets":[%d,%d]}'
      local shape = table.concat(weight.shape, ",")
      table.insert(entries, entry:format(names[weight], SPELLINGS[i], shape, offset, after))
      table.insert(arrays, weight.array)
      offset = after
    end
  end
  local json = "{" .. table.concat(entries, ",") .. "}"
  return ("<s8"):pack(json .. (" "):rep(-#json % 8)), arrays
end
