% -- The kernels that include this fold the columns of `outer` matrices, row by row, so that memory is read in
% -- long runs. A work-item has a strip of the columns, or a part of that, and keeps a state for each column.
% --
% -- A matrix of few columns is read as one with `stack` rows side by side, which fills the vectors. Its
% -- last row may be short. Returns the fold's constants.
% local F = include("kernels/reduce/cpu/state.cl")
% F.widest = known("widest")
% prelude(function()
typedef struct {
  int matrix, left, columns;
  int part, first, end; // Of the rows.
  int base;             // The address of the strip.
} strip_share;

KILN_INLINE strip_share find_share(KILN_PARAMS, int item, int parts) {
  strip_share mine;
  const int strip = item / parts;
  mine.matrix = strip / args.strips;
  mine.left = (strip - mine.matrix * args.strips) * args.strip;
  mine.columns = min(args.strip, args.pitch - mine.left);
  mine.part = item - strip * parts;
  mine.first = mine.part * args.part_rows;
  mine.end = min(args.height, mine.first + args.part_rows);
  mine.base = mine.matrix * args.size + mine.left;
  return mine;
}

% -- A vector of states can start at any column.
typedef struct {
% for _, field in ipairs(F.fields) do
  ${field == "at" and F.index or F.scalar} ${field}[${F.widest + 16}] __attribute__((aligned(64)));
% end
} strip_states;

KILN_INLINE fold_state get_state(const strip_states *states, int c) {
  fold_state a;
% for _, field in ipairs(F.fields) do
  a.${field} = vload16(0, states->${field} + c);
% end
  return a;
}

KILN_INLINE void put_state(strip_states *states, int c, fold_state a) {
% for _, field in ipairs(F.fields) do
  vstore16(a.${field}, 0, states->${field} + c);
% end
}

KILN_INLINE void clear_states(strip_states *states, int columns) {
#pragma nounroll
  for (int c = 0; c < columns + 16; c += 16) put_state(states, c, FOLD_EMPTY);
}
% end)
% return F
