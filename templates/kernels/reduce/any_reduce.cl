% -- Folds any set of axes in any storage. A work-item takes a slice of four lines where the channels
% -- are kept. Where they are folded, it takes up to four lines in turn.
% local F = include("kernels/reduce/state.cl", { width = 4, arithmetic = "library" })
% local AXES = { "s", "x", "y", "z", "b" }
% local function size(axis, folded)
%   local format = "reduced / %d %% 2 == %d ? src.shape[%d] : 1"
%   return uniform(format:format(1 << (axis - 1), folded, -axis))
% end
% local function walk()
%   for axis = 5, 2, -1 do
for (int d${AXES[axis]} = 0; d${AXES[axis]} < ${size(axis, 1)}; d${AXES[axis]}++)
%   end
for (int ds = 0; ds * 4 < ${size(1, 1)}; ds++)
% end
% local here = "x0 + dx, y0 + dy, z0 + dz, s0 + ds, b0 + db"
% local along = uniform("reduced % 2")
const int slices = (args.breadth + 3) / 4, s = item % slices, line = item / slices;
% if F.result then
%   local out = args.dst.element == args.src.element and F.scalar or tostring(args.dst.element)
%   F.out = out
${out} results[4] = {0};
for (int lane = 0; lane < (${along} ? min(4, args.breadth - s * 4) : 1); lane++) {
int rest = line * args.breadth + s * 4 + lane;
% else
int rest = line * args.breadth + s * 4;
% end
const int s0 = rest % ${size(1, 0)} / 4;
% for axis = 2, 5 do
const int ${AXES[axis]}0 = (rest /= ${size(axis - 1, 0)}) % ${size(axis, 0)};
% end
% F.begin_run()
int j = 0;
% walk()
{
  ${F.add(("args.src.Read<%s>(%s)"):format(F.scalar, here), "args.src.Channels() - (s0 + ds) * 4", "j", along)}
% F.continue_run("j")
  j++;
}
% F.end_run()
if (${along}) {
% F.merge_lanes()
}
% if F.result then
const ${F.out}4 result = convert_${F.out}4(${F.result});
if (${along}) results[lane] = result.s0;
else vstore4(result, 0, results);
}
const int y = line / args.dst.Width(), z = y / args.dst.Height();
args.dst.Write<${F.out}>(vload4(0, results), line % args.dst.Width(), y % args.dst.Height(),
    z % args.dst.Depth(), s, z / args.dst.Depth());
% else
${F.prepare}
% walk()
{
  float4 x = args.src.Read<float>(${here});
  x = ${F.apply};
%   local place = params.affine == "line" and "dx, dy, dz, ds, db" or "0, 0, 0, s0, 0"
%   F.affine(function(name) return ("args.%s.Read<float>(%s)"):format(name, place) end)
  args.dst.Write<float>(x, ${here});
}
% end
