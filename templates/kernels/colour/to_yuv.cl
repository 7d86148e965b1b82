% -- Two rows, which share a row of chroma.
% local levels = require("kernels.colour.yuv")(args.src.element)
% local src, luma, H = run("src"), run("luma"), types.float:vector(length // 2)
% local function weighted(weights, span, row)
%   local terms = {}
%   for c = 1, 3 do terms[c] = ("%s%d * %s"):format(row, c, uniform(("%s%d * %s"):format(weights, c, span))) end
%   return table.concat(terms, " + ")
% end
% local function gray(row) return luma:rounded(uniform(levels.black) .. " + " .. weighted("weight_y", levels.luma, row)) end
const int next = min(y + 1, args.rows - 1);
${src:read({ "upper1", "upper2", "upper3" }, "x", "y")}
${src:read({ "lower1", "lower2", "lower3" }, "x", "next")}
${luma:write({ gray("upper") }, "x", "y")}
if (next > y) ${luma:write({ gray("lower") }, "x", "next")}
% for c = 1, 3 do
const ${H} sample${c} = args.average ? (upper${c}.even + upper${c}.odd + lower${c}.even + lower${c}.odd) * 0.25f : upper${c}.even;
% end
% local first = run(params.planar and "u" or "chroma", length // 2)
% local u = first:rounded(levels.neutral .. " + " .. weighted("weight_u", levels.chroma, "sample"))
% local v = first:rounded(levels.neutral .. " + " .. weighted("weight_v", levels.chroma, "sample"))
% if params.planar then
${first:write({ u }, "(x >> 1)", "(y >> 1)")}
${run("v", length // 2):write({ v }, "(x >> 1)", "(y >> 1)")}
% else
${first:write({ u, v }, "(x >> 1)", "(y >> 1)")}
% end
