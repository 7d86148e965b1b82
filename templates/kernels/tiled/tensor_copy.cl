% -- Fills a tile of tensor_tile.cl by asynchronous copies of whole runs. With the param `cached`, those of A
% -- pass through the L1 cache, where neighbouring windows find them.
% local down = threads // tile.width
% local passes = (tile.lines + down - 1) // down
% local cache = name == "a" and params.cached and "ca" or "cg"
% prelude(function()
typedef struct {
  uint put; // Of the item's first run.
  ${name}_row rows[${tile.deep and passes or tile.panels}];
} ${name}_loader;

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
  const uint line = (uint)get_local_id(0) / ${tile.width}, run = (uint)get_local_id(0) % ${tile.width};
  self->put = ${tile.start} + ${name}_place(line, run);
#pragma unroll
% if tile.deep then
  for (int i = 0; i < ${passes}; i++) self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + line + i * ${down}, 1);
% else
  for (int i = 0; i < ${tile.panels}; i++) self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + (run + i * 8) * ${lanes}, ${lanes});
% end
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, const ${name}_loader *self, uint page, int first_k) {
  const uint line = (uint)get_local_id(0) / ${tile.width}, run = (uint)get_local_id(0) % ${tile.width};
#pragma unroll
  for (int i = 0; i < ${tile.panels * passes}; i++) {
    const int panel = i % ${tile.panels}, pass = i / ${tile.panels};
    if (pass == ${tile.lines // down} && line >= ${tile.lines % down}) break;
    int at;
% if tile.deep then
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[pass], first_k + (run + panel * 8) * ${lanes}, &at);
% else
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[panel], first_k + line + pass * ${down}, &at);
% end
    __asm__ volatile("cp.async.${cache}.shared.global.L2::128B [%0], [%1], 16, %2;"
      :: "r"(page + self->put + panel * ${tile.lines * 128} + pass * ${threads * 16}),
         "l"((ulong)(args.${object}.GetPtr() + at)), "r"(inside ? 16 : 0) : "memory");
  }
}
% end)
