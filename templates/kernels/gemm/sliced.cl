% -- The GPU core: a block of pixels by `block_s` slices, a source slice at a time. A step of the
% -- loop takes 4 x block_s vectors of weights, from where `weights_in` says.
% local problem = require("kernels.gemm.problems").new(_ENV)
% local T = args[weights_in == "images" and "packed0" or "packed"].compute
% local V = ("%s4"):format(T)
% local weights = include("kernels/gemm/weights.cl", { T = T, V = V })
% -- Operands may wait in registers as halves, but a product of two halves need not fit one.
% local function weight(k, j) return (V == "half4" and "convert_float4(%s)" or "%s"):format(weights.at(k, j - 1)) end
% local pixels = {}
% if flat == 1 then
const int panel = min(v, args.panels - 1);
%   for i = 1, block_x do
%     local row = split > 1 and ("u / %d"):format(split) or ("u * %d + %d"):format(block_x, i - 1)
%     pixels[i] = problem:pixel("%s" .. i)
%     pixels[i].valid = row .. " < args.rows" .. (problem.transposed and (" && x%d < args.dst.Width()"):format(i) or "")
const int row${i} = min(${row}, args.rows - 1);
${problem:declare(pixels[i], problem:locate("row" .. i))}
%   end
% else
const int lines = (args.dst.Height() + ${block_y - 1}) / ${block_y};
const int x = u * ${block_x}, y = v % lines * ${block_y}, b = v / lines;
%   for j = 0, block_y - 1 do
%     for i = 0, block_x - 1 do
%       local x, y = ("(x + %d)"):format(i), ("(y + %d)"):format(j)
%       pixels[#pixels + 1] = { x = x, y = y, b = "b", valid = x .. " < args.dst.Width() && " .. y .. " < args.dst.Height()" }
%     end
%   end
% end
const int slices = args.packed_depth / 4, weight_set = ${problem:weight_set()};
% for i in ipairs(pixels) do
%   local sums = {}
%   for j = 1, block_s do sums[j] = ("sum%d_%d = 0.0f"):format(i, j) end
float4 ${table.concat(sums, ", ")};
% end
% weights.start()
${problem:tap_loops()}{
% if problem.transposed and not weights.shared then
%   local inside = {}
%   for i, pixel in ipairs(pixels) do inside[i] = "(" .. problem:inside(problem:reads(pixel)) .. ")" end
    if (${table.concat(inside, " || ")})
% end
% weights.each_slice(function()
%   for i, pixel in ipairs(pixels) do
%     local at = problem:at(problem:reads(pixel), "s" .. problem:group_start("slices"))
        const ${V} in${i} = args.${problem.source}.${#problem.spatial > 0 and "ReadOrZero" or "Read"}<${T}>(${at});
%   end
%   for j = 1, block_s do
        {
            const float4 w0 = ${weight(0, j)}, w1 = ${weight(1, j)}, w2 = ${weight(2, j)}, w3 = ${weight(3, j)};
%     for i in ipairs(pixels) do
            sum${i}_${j} = sum${i}_${j} + w0 * in${i}.x + w1 * in${i}.y + w2 * in${i}.z + w3 * in${i}.w;
%     end
        }
%   end
% end)
    step += slices;
}
% if split > 1 then
__local float4 parts[${group_y}][${split}];
parts[get_local_id(1)][get_local_id(0)] = sum1_1;
barrier(CLK_LOCAL_MEM_FENCE);
if (get_local_id(0) > 0 || v >= args.panels) return;
for (int part = 1; part < ${split}; ++part) sum1_1 += parts[get_local_id(1)][part];
% end
% for j = 1, block_s do
if (panel * ${block_s} + ${j - 1} < args.column_slices) {
    const int own = panel * ${block_s} + ${j - 1}, s = own${problem:group_start("args.column_slices")};
%   local bias = problem.grouped and " + bias" or ""
%   if problem.grouped then
    const float4 bias = args.biases.LoadAligned<float4>(4 * (set * args.panels * ${block_s} + own));
%   end
%   for i, pixel in ipairs(pixels) do
    if (${pixel.valid}) args.${problem.target}.Write<float>(sum${i}_${j}${bias}, ${problem:at(pixel, "s")});
%   end
}
% end
