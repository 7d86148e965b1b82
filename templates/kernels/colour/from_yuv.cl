% -- Two rows, which share a row of chroma.
% local values, levels = require("kernels.picture.values"), require("kernels.colour.yuv")(args.luma.element)
% local luma, dst, half, T = run("luma"), run("dst"), length // 2, args.dst.element
% if params.planar then
${run("u", half):read({ "u" }, "(x >> 1)", "(y >> 1)")}
${run("v", half):read({ "v" }, "(x >> 1)", "(y >> 1)")}
% else
${run("chroma", half):read({ "u", "v" }, "(x >> 1)", "(y >> 1)")}
% end
const int next = min(y + 1, args.rows - 1);
${luma:read({ "upper" }, "x", "y")}
${luma:read({ "lower" }, "x", "next")}
% local function gain(name) return uniform(("%s / %s"):format(name, levels.chroma)) end
% local function doubled(name) return half > 1 and name .. ".s" .. ("0011223344556677"):sub(1, length) or name end
% for c = 1, 3 do
const ${types.float:vector(half)} tint${c} = (u - ${levels.neutral}) * ${gain("gain_u" .. c)} + (v - ${levels.neutral}) * ${gain("gain_v" .. c)};
% end
% for _, row in ipairs({ { "upper", "y" }, { "lower", "next" } }) do
${row[2] == "next" and "if (next > y) " or ""}{
  const ${luma.F} lifted = ${row[1]} - ${uniform(levels.black)};
  const ${luma.F} gray = (lifted > 0.0f ? lifted : 0.0f) * ${uniform("1 / " .. levels.luma)};
%   local channels = { [4] = ("(%s)%d"):format(dst.EXACT, dst.white) }
%   for c = 1, 3 do channels[c] = (T.float and values.clamp or values.bits)("gray + " .. doubled("tint" .. c), T, length) end
  ${dst:write(channels, "x", row[2])}
}
% end
