% local pictures = require("kernels.picture.elementwise")
% local length = pictures.length(kiln_channels)
const int s = 0, b = 0, width = ${uniform("dst.width")};
if (x + ${length} <= width) {
  ${pictures.run(kiln_channels)}
} else {
% if known("dst.width % " .. length .. " == 0") ~= 1 then
  for (int left = width - x; left > 0; left--) {
    const int x = width - left;
    ${require("kernels.elementwise").by_position()};
  }
% end
}
