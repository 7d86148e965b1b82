-- An expression for the size of the axis `i` of a pool's result.
local form = [[i == 0 || i == src.rank - 1 ? src.shape[i] : min(
  ceil_mode ? ceil_div(src.shape[i] + BEFORE, STRIDE) : 1 << 32,
  (src.shape[i] + BEFORE + AFTER - SPAN + STRIDE * (1 + ceil_mode) - ceil_mode) / STRIDE)]]

local text = form:gsub("%s+", " "):gsub("%u+", {
  BEFORE = "(pads.length ? pads[i - 1] : 0)",
  AFTER = "(pads.length ? pads[i - 1 + kernel.length] : 0)",
  STRIDE = "(strides.length ? strides[i - 1] : 1)",
  SPAN = "((kernel[i - 1] - 1) * (dilations.length ? dilations[i - 1] : 1) + 1)",
})
return text
