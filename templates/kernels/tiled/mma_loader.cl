% -- Copies the operand `name` of core_mma.cl into its tile, which has `rows` rows and starts `start` bytes
% -- into a page of local memory. From there it reads `blocks` matrices for each of `warps` warps.
% -- Returns the bytes in the tile.
% local deep = of.along == "k"
% local runs, count = (deep and tile_k or rows) // lanes, rows * tile_k // (lanes * threads)
% if count == 0 then error("the tile is too small for so many threads") end
% prelude(function()
typedef struct {
  uint get, put[${count}]; // Where in the tile the item reads, and where its copies go.
  ${name}_row rows[${count}];
} ${name}_loader;

% -- A tile is lines of 16-byte runs, in the operand's own direction. The place of a run in its line
% -- is XORed with the line's number, so that the eight lines of a matrix lie in different banks.
KILN_INLINE uint ${name}_place(int line, int run) {
  return (line * ${runs} + (run ^ line / ${math.max(1, 8 // runs)} % ${math.min(runs, 8)})) * 16;
}

% -- The item gives ldmatrix the address of a line in the 8 x 8 matrix at `matrix_row` and `matrix_k`.
KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row, int matrix_row, int matrix_k) {
  const int lid = get_local_id(0), run = lid % ${runs};
% if deep then
  self->get = ${name}_place(matrix_row * 8 + lid % 32 % 8, matrix_k);
% else
  self->get = ${name}_place(matrix_k * 8 + lid % 32 % 8, matrix_row);
% end
#pragma unroll
  for (int i = 0; i < ${count}; i++) {
    const int line = lid / ${runs} + i * ${threads // runs};
    self->put[i] = ${name}_place(line, run);
% if deep then
    self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + line, 1);
% else
    self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + run * ${lanes}, ${lanes});
% end
  }
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, const ${name}_loader *self, uint page, int first_k) {
  const int lid = get_local_id(0);
#pragma unroll
  for (int i = 0; i < ${count}; i++) {
% if deep then
    const int k = first_k + lid % ${runs} * ${lanes};
% else
    const int k = first_k + lid / ${runs} + i * ${threads // runs};
% end
    int at;
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[i], k, &at);
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
      :: "r"(page + ${start} + self->put[i]), "l"((ulong)(args.${of.object}.GetPtr() + at)), "r"(inside ? 16 : 0) : "memory");
  }
}

KILN_INLINE void ${name}_read(const ${name}_loader *self, uint page, int step, uint4 *matrices) {
#pragma unroll
  for (int i = 0; i < ${blocks}; i++) {
% if deep then
    const int line = i * ${warps}, run = step * ${split};
% else
    const int line = step * ${split}, run = i * ${warps};
% end
    uint x, y, z, w;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4${deep and "" or ".trans"}.shared.b16 {%0,%1,%2,%3}, [%4];"
      : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(page + ${start} + (self->get ^ run * 32) + line * ${256 * runs}) : "memory");
    matrices[i] = (uint4)(x, y, z, w);
  }
}
% end)
% return count * threads * 16
