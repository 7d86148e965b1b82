% -- The kernels that include this fold the middle axis of a contiguous [outer, n, inner] tensor, in
% -- `args.steps` vectors of `lanes`. With `args.rows` a vector lies along the line. Otherwise each lane
% -- has a line of its own, and `args.across` neighbouring work-items take neighbouring vectors. A team of
% -- `args.team` work-items shares each line, or each part of one.
% --
% -- This file says which steps are a work-item's. It returns the fold's constants.
% local F = include("kernels/reduce/state.cl", { width = lanes })
% prelude(function()
typedef struct {
  int member, part; // Its place in its team, and the team's part of the line.
  int partials;     // Where the line's states start in scratch. They lie `args.across` apart.
  int row, column;  // Of its first lane, along outer and inner.
  int base;         // The address of the line's first element.
  int first, end;   // Its steps, which lie `args.team` apart.
  bool active;      // False for the work-items that only fill up the last group.
} line_share;

% -- The line is cut into `parts` of `chunk` steps.
KILN_INLINE line_share find_share(KILN_PARAMS, int worker, int parts, int chunk) {
  line_share mine;
  const int side = worker & (args.across - 1), team = worker >> ${uniform("log2(across * team)")}, block = team / parts;
  mine.member = (worker >> ${uniform("log2(across)")}) & (args.team - 1);
  mine.part = team % parts;
  mine.partials = block * args.parts * args.across + side;
  mine.row = block / args.blocks;
  mine.column = (block % args.blocks * args.across + side) * ${lanes};
  mine.active = mine.row < args.outer && mine.column < args.inner;
  mine.base = mine.active ? mine.row * args.n * args.inner + mine.column : 0;
  mine.first = mine.part * chunk + mine.member;
  mine.end = mine.active ? min(args.steps, (mine.part + 1) * chunk) : 0;
  return mine;
}

KILN_INLINE int step_address(KILN_PARAMS, line_share mine, int step) {
  return mine.base + step * (args.rows ? ${lanes} : args.inner);
}

% -- How many lanes of that vector exist; it may be more than all.
KILN_INLINE int step_lanes(KILN_PARAMS, line_share mine, int step) {
  return args.rows ? args.n - step * ${lanes} : args.inner - mine.column;
}
% end)
% return F
