% -- Defines offset_in_NAME: where a pixel starts in that dense tensor, in elements.
% local function stride(axis) return uniform(("%s.strides[%d]"):format(name, axis)) end
% prelude(function()
KILN_INLINE int offset_in_${name}(KILN_PARAMS, gemm_pixel p) {
% if args[name].axes == "bdhwc" then
  return p.x * ${stride(-2)} + p.y * ${stride(-3)} + p.z * ${stride(-4)} + p.b * ${stride(-5)};
% else
  return p.x * ${stride(-2)} + p.y * ${stride(-3)} + p.b * ${stride(-4)};
% end
}
% end)
