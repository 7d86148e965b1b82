% -- What both of the CPU's transforms start with: `d`, which holds a whole tile in rows, and transform_tile,
% -- which applies `matrix`, "BT" or "AT", along both axes. It serves only tiles of 4 x 4 for a 3 x 3 kernel.
% local transforms = require("kernels.gemm.transforms")
% local transform = transforms.build(4, 3)
% local size = transform.size
% if backend ~= "opencl" then unsupported("a shader so wide takes minutes to compile") end
% prelude(function()
KILN_INLINE void transform_line(float${lanes} *d, int step) {
% for i = 0, size - 1 do
    const float${lanes} d${i} = d[${i} * step];
% end
% for i, row in ipairs(transform[matrix]) do
    d[${i - 1} * step] = ${transforms.combination(row, float)};
% end
}

KILN_INLINE void transform_tile(float${lanes} *d) {
#pragma unroll
    for (int i = 0; i < ${size}; ++i) transform_line(d + i, ${size});
#pragma unroll
    for (int j = 0; j < ${#transform[matrix]}; ++j) transform_line(d + j * ${size}, 1);
}
% end)
% include("kernels/gemm/winograd/place.cl")
float${lanes} d[${size * size}];
% return transform
