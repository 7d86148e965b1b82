% -- Moves the operand `name` of core_fma.cl through registers into its tile, which has `rows` rows and starts
% -- `start` floats into a page of local memory. A tile is a line for each k. Returns the floats in a line.
% local deep, lanes = of.along == "k", of.wide and 4 or 1
% local T, count = types.float:vector(lanes), rows * tile_k // (threads * lanes)
% local runs = (deep and tile_k or rows) // lanes -- Vectors side by side in global memory.
% local near = math.min(runs, 8)                  -- Of those along k, how many one warp takes.
% local pitch = deep and rows + 32 // near or rows
% local row_step, k_step = deep and threads // runs or 0, deep and 0 or threads // runs
% if deep and threads < 32 * runs // near then error("tile_k is too deep for so few threads") end
% if not deep and threads < runs then error("the tile is too wide for so few threads") end
% if count == 0 then error("the tile is too small for so many threads") end
% prelude(function()
typedef struct {
  int k, put; // Of the item's first vector: its k in the tile, and its place in a page.
  ${name}_row rows[${count}];
  ${T} next[${count}];
} ${name}_loader;

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
  const int lid = get_local_id(0);
% if deep then
  const int k = (lid % ${near} + lid / 32 % ${runs // near} * ${near}) * ${lanes};
  const int row = lid % 32 / ${near} + lid / ${32 * runs // near} * ${32 // near};
% else
  const int k = lid / ${runs}, row = lid % ${runs} * ${lanes};
% end
  self->k = k;
  self->put = ${start} + line_of(k) * ${pitch} + row;
#pragma unroll
  for (int i = 0; i < ${count}; i++)
    self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + row + i * ${row_step}, ${deep and 1 or lanes});
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, ${name}_loader *self, int first_k) {
#pragma unroll
  for (int i = 0; i < ${count}; i++) {
    int at;
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[i], first_k + self->k + i * ${k_step}, &at);
    self->next[i] = inside ? args.${of.object}.LoadAligned<${T}>(at) : (${T})(0.0f);
  }
}

KILN_INLINE void ${name}_put(const ${name}_loader *self, __local float *page) {
#pragma unroll
  for (int i = 0; i < ${count}; i++) {
    __local float *to = page + self->put + i * ${row_step} + line_of(i * ${k_step}) * ${pitch};
    const ${T} v = self->next[i];
% if deep and of.wide then
%   local apart = tile_k // 4 * pitch
    to[0] = v.x, to[${apart}] = v.y, to[${2 * apart}] = v.z, to[${3 * apart}] = v.w;
% else
    *(__local ${T} *)to = v;
% end
  }
}
% end)
% return pitch
