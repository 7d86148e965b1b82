% -- Packs one row of a, or one column of b, as words of four signed bytes, and last their sum. Four
% -- lines are interleaved. Unsigned bytes are lowered by 128, and int8.cl does so to the zero point.
% local shift = args[side].element.signed and 0 or 128
const int plane = set / args.${side}.Height();
const int y = set % args.${side}.Height(), z = plane % args.${side}.Depth(), b = plane / args.${side}.Depth();
const int first = 4 * (set * args.${side}_quads + line / 4) * (args.words + 1) + line % 4;
const int length = line < args.${side == "a" and "rows" or "columns"} ? args.reduction : 0;
int sum = 0;
for (int word = 0; word < args.words; ++word) {
    int4 bytes = 0;
% for j = 0, 3 do
%   local k = "4 * word + " .. j
    if (${k} < length) bytes.s${j} = args.${side}.ReadPerChannel<int>(${(side == "a" and "line, y, z, %s" or "%s, y, z, line"):format(k)}, b) - ${shift};
% end
    sum += bytes.x + bytes.y + bytes.z + bytes.w;
    args.${side}_words.Write(as_int(convert_char4(bytes)), first + 4 * word);
}
args.${side}_words.Write(sum, first + 4 * args.words);
