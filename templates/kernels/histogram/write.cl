const int first = (y * args.dst.Width() + x) * args.bins, last = args.bins - 1;
% local counts = {}
% for lane = 0, 3 do counts[lane + 1] = ("args.totals.Read(first + min(4 * s + %d, last))"):format(lane) end
args.dst.Write((int4)(${table.concat(counts, ", ")}), x, y, s, 0);
