% -- Parts `i`, a place in a row of the tensor `out`, into x and s, so that neighbouring work-items
% -- write neighbouring memory.
% if out.storage == "dense" then
const int x = i / args.row_slices, s = i - x * args.row_slices;
% else
const int s = i / args.row_width, x = i - s * args.row_width;
% end
