% -- A reduction in any storage. A work-item fills one slice of dst: from one walk where the channels are
% -- kept, and from up to four lines in turn where they are folded.
% local F = include("kernels/reduce/any_line.cl")
% local T = args.dst.element == F.element and F.scalar or args.dst.element
const bool along = ${uniform("bit(reduced, 0)")};
const int slices = (args.breadth + 3) / 4, s = item % slices, line = item / slices;
${T} results[4] = {0};
for (int lane = 0; lane < (along ? min(4, args.breadth - s * 4) : 1); lane++) {
  const line_place start = line_start(KILN_ARGS, line * args.breadth + s * 4 + lane);
  const ${T}4 result = convert_${T}4(fold_result(KILN_ARGS, fold_line(KILN_ARGS, start, along)));
  if (along) results[lane] = result.s0;
  else vstore4(result, 0, results);
}
const int y = line / args.dst.Width(), z = y / args.dst.Height();
args.dst.Write<${T}>(vload4(0, results), line % args.dst.Width(), y % args.dst.Height(),
    z % args.dst.Depth(), s, z / args.dst.Depth());
