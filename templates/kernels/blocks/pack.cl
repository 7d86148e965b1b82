% -- Makes four words of layout.lua's tiles from the blocks. The last tile repeats the last row.
% local locate = require("objects.blocks").locate
% local matrices = require("kernels.blocks.layout").matrices(params)
% for _, matrix in ipairs(matrices) do
%   local name, format = matrix.name, matrix.format
%   local function field(kind, value)
KILN_INLINE uint ${kind}_of_${name}(KILN_PARAMS, int wanted, int column, int which) {
  const int row = min(wanted, ${uniform(matrix.outputs)} - 1);
  ${locate(name, format)}
  return ${value};
}
%   end
%   prelude(function()
%     local small, halves = format.small, format.halves
%     if format.number then field("number", format.number) end
%     if small then field("small", ("which == 0 ? (%s) : (%s)"):format(small[1], small[#small])) end
%     if halves then field("half", ("b[@] | b[@ + 1] << 8"):gsub("@", ("(which == 0 ? %d : %d)"):format(halves[1], halves[#halves]))) end
%   end)
% end
% prelude(function()
KILN_INLINE uint word_at(KILN_PARAMS, int at) {
  uint word = 0;
% for _, matrix in ipairs(matrices) do
%   local name, format = matrix.name, matrix.format
  if (at >= ${uniform(matrix.start)} && at < ${uniform(matrix.stop)}) {
    const int tile = (at - ${uniform(matrix.start)}) / ${uniform("max(1, " .. matrix.tile_words .. ")")};
    const int inner = at - ${uniform(matrix.start)} - tile * ${uniform(matrix.tile_words)};
%   for _, plane in ipairs(matrix.planes) do
    if (inner >= ${uniform(plane.start)} && inner < ${uniform(plane.stop)}) {
      const int line = (inner - ${uniform(plane.start)}) / ${plane.line}, j = line & ${plane.count - 1};
      const int row = 16 * tile + (inner & ${plane.line - 1}) * ${16 // plane.line}, first = line / ${plane.count} * ${plane.span};
%     if plane.name == "numbers" then
      for (int e = 0; e < ${8 // plane.count}; e++)
        word |= (number_of_${name}(KILN_ARGS, row, first + j + e * ${plane.count}, 0) & ${(1 << 4 * plane.count) - 1}u) << e * ${4 * plane.count};
%     elseif plane.name == "high" then
#pragma unroll 1
      for (int e = 0; e < ${plane.span}; e++)
        word |= number_of_${name}(KILN_ARGS, row, first + e, 0) >> 4 << ((e & 6) * 4 + (e / 8 * 2 + (e & 1)) * ${format.bits - 4});
%     elseif plane.name == "small" then
      for (int e = 0; e < 4; e++)
        word |= small_of_${name}(KILN_ARGS, row, first + e / ${#format.small} * ${format.small.every}, e & ${#format.small - 1}) << 8 * e;
%     else
      for (int e = 0; e < 2; e++)
        word |= half_of_${name}(KILN_ARGS, row + e, first + j / ${#format.halves}, j & ${#format.halves - 1}) << 16 * e;
%     end
    }
%   end
  }
% end
  return word;
}
% end)
uint4 words = 0;
#pragma unroll 1
for (int i = 0; i < 4; i++) words = (uint4)(words.yzw, word_at(KILN_ARGS, 4 * quad + i));
args.packed.${args.packed.kind == "buffer" and "StoreAligned<uint4>(words, 4 * quad)" or "Write(words, quad)"};
