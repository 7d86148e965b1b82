% -- A position along all axes but the channels. Returns the constants of problems.lua, which the other
% -- files of this folder take as names. `${P.at("p", "s")}` lists a pixel's coordinates for a selector.
% prelude(function()
typedef struct { int x, y, z, b; } gemm_pixel;

% -- `line` counts the lines of a tensor of that height and depth.
KILN_INLINE gemm_pixel pixel_in_line(int x, int line, int height, int depth) {
  return (gemm_pixel){x, line % height, line / height % depth, line / height / depth};
}
% end)
% return require("kernels.gemm.problems").new(_ENV)
