% -- The last step. Rows go backward, since the cache still holds those that the first step read last.
% local slices = include("kernels/move/slices.cl", { T = "float" })
% local V = "float" .. slices.lanes
% include("kernels/move/row.cl", { out = args.dst })
const int y = args.src.Height() - 1 - up, z = args.src.Depth() - 1 - back, b = args.src.Batch() - 1 - last;
const int picture = ${uniform("src.rank")} == 3 ? y : ${uniform("src.rank")} == 4 ? z : b;
const int at = 3 * picture * args.padded + s * ${slices.lanes};
const ${V} mean = args.lines.LoadAligned<${V}>(at), factor = args.lines.LoadAligned<${V}>(at + args.padded);
const ${V} value = (${slices.read("x, y, z, s, b")} - mean) * factor + args.lines.LoadAligned<${V}>(at + 2 * args.padded);
${slices.write("value", "x, y, z, s, b")};
