% -- Moves the operand `name` of core_cooperative.cl through registers into its tile, which has `rows` rows and starts
% -- `start` runs into local memory. A tile is lines of 16-byte runs, in the operand's own direction, and a
% -- spare run after each spreads them over the banks. Returns the runs in the tile.
% if args[of.object].element.name ~= "half" then unsupported("matrices hold halves") end
% local deep = of.along == "k"
% local lines, runs = deep and rows or tile_k, (deep and tile_k or rows) // 8
% local pitch, count = runs + 1, math.max(1, lines * runs // (warps * least_wave))
% local layout = deep == (name == "a") and "KILN_ROW_MAJOR" or "KILN_COLUMN_MAJOR"
% prelude(function()
typedef struct {
  ${name}_row rows[${count}];
  uint4 next[${count}];
} ${name}_loader;

% -- The run and the line of an item's vector `i`. Wider sub-groups make a larger group, whose items move fewer.
KILN_INLINE bool ${name}_moves(int i) { return i * (int)get_local_size(0) < ${lines * runs}; }
KILN_INLINE int2 ${name}_place(int i) {
  const uint lid = get_local_id(0) % ${lines * runs};
  return (int2)(lid % ${runs}, lid / ${runs} + i * (get_local_size(0) / ${runs}));
}

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
#pragma unroll
  for (int i = 0; i < ${count}; i++)
    self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + ${name}_place(i)${deep and ".y, 1" or ".x * 8, 8"});
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, ${name}_loader *self, int first_k) {
#pragma unroll
  for (int i = 0; i < ${count}; i++) {
    int at;
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[i], first_k + ${name}_place(i)${deep and ".x * 8" or ".y"}, &at);
    if (${name}_moves(i)) self->next[i] = inside ? *(const __global uint4 *)(args.${of.object}.GetPtr() + at) : (uint4)(0);
  }
}

KILN_INLINE void ${name}_put(const ${name}_loader *self, __local uint4 *tiles) {
#pragma unroll
  for (int i = 0; i < ${count}; i++)
    if (${name}_moves(i)) tiles[${start} + ${name}_place(i).y * ${pitch} + ${name}_place(i).x] = self->next[i];
}

KILN_INLINE kiln_matrix_${name} ${name}_read(const __local uint4 *tiles, int row, int k) {
  kiln_matrix_${name} matrix;
% if deep then
  const __local uint4 *first = tiles + ${start} + row * ${pitch} + (k >> 3);
% else
  const __local uint4 *first = tiles + ${start} + k * ${pitch} + (row >> 3);
% end
  kiln_matrix_load(matrix, (const __local half *)first, ${8 * pitch}, ${layout});
  return matrix;
}
% end)
% return lines * pitch
