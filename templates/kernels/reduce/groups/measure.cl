% -- The first step of group_norm. A work-item folds one slice of channels over a piece of a row of pixels.
% local slices = include("kernels/move/slices.cl", { T = "float" })
% include("kernels/reduce/state.cl", { width = slices.lanes })
const int piece = i / args.row_slices, s = i - piece * args.row_slices;
const int first = piece * args.chunk, end = min(first + args.chunk, args.src.Width());
fold_piece p = piece_survey(PIECE_EMPTY, ${slices.read("first, y, z, s, b")});
#pragma unroll 8
for (int x = first; x < end; x++) p = piece_add(p, ${slices.read("x, y, z, s, b")});
const fold_state a = piece_state(p, end - first);

const int part = ((b * args.src.Depth() + z) * args.src.Height() + y) * args.pieces + piece;
args.partials.StoreAligned<float${slices.lanes}>(a.mean, 2 * part * args.padded + s * ${slices.lanes});
args.partials.StoreAligned<float${slices.lanes}>(a.squares, (2 * part + 1) * args.padded + s * ${slices.lanes});
