% -- Row `j` of a tile's transform by `matrix` along both axes, as t0, t1 and so on. Returns how many
% -- there can be. A whole tile of slices would not fit a GPU's registers, so each row is a work-item's,
% -- and its neighbours find the same inputs in the cache. `input(i)` is the code for column i of row k.
% -- The tile is zero where the code `outside.row` or `outside.column(i)` holds, unless `outside` is false.
% local transforms = require("kernels.gemm.transforms")
% local possible, inputs, outputs = transforms.possible(known), 1, 1
% for _, transform in ipairs(possible) do
%   inputs, outputs = math.max(inputs, transform.size), math.max(outputs, #transform[matrix])
% end
% include("kernels/gemm/winograd/factor.cl", { matrix = matrix })
% include("kernels/gemm/winograd/place.cl")
const int side_x = args.tile_w + args.kernel_w - 1, side_y = args.tile_h + args.kernel_h - 1;
% for i = 0, inputs - 1 do
float4 d${i} = 0.0f;
% end
#pragma unroll 1
for (int k = 0; k < side_y; ++k) {
    const float weight = factor(args.tile_h, args.kernel_h, j, k);
    if (weight == 0.0f${outside and " || " .. outside.row or ""}) continue;
% for i = 0, inputs - 1 do
    if (${i} < side_x) d${i} += weight * ${input(i)};
% end
}
% for i = 0, outside and inputs - 1 or -1 do
if (${outside.column(i)}) d${i} = 0.0f;
% end
% for i = 0, outputs - 1 do
float4 t${i} = 0.0f;
% end
% for _, transform in ipairs(possible) do
if (args.tile_w == ${transform.tile} && args.kernel_w == ${transform.kernel}) {
%   for i, row in ipairs(transform[matrix]) do
    t${i - 1} = ${transforms.combination(row, float)};
%   end
}
% end
% return outputs
