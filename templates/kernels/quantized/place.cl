% -- Defines NAME_place: the x, y, z and b of a row, where `sizes` are expressions for the width, height and depth.
% local index = require("kernels.tiled.index")
% local width, height, depth = table.unpack(sizes)
KILN_INLINE int4 ${name}_place(KILN_PARAMS, int row) {
  const int line = ${index.quotient(_ENV, "row", width)}, plane = ${index.quotient(_ENV, "line", height)};
  const int b = ${index.quotient(_ENV, "plane", depth)};
  return (int4)(row - line * ${uniform(width)}, line - plane * ${uniform(height)}, plane - b * ${uniform(depth)}, b);
}
