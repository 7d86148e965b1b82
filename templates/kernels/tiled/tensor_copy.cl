% -- Fills a tile of tensor_tile.cl by asynchronous copies of whole runs. With the param `cached`, those of A
% -- pass through the L1 cache, where neighbouring windows find them. If `interleaved`, each 32 rows are taken as
% -- 4 x 4 pairs and transposed, so that the columns of which one item gets the sums are neighbours.
% local down = threads // tile.width
% local passes = (tile.lines + down - 1) // down
% local count = tile.deep and passes or tile.panels
% -- So do rows of A that start in the middle of a sector of 32 bytes. To send B's that way too gains nothing.
% local cached = name ~= "a" and "false" or params.cached and "true" or uniform(object .. ".row_alignment < 32")
% local extent = name == "a" and "rows" or "columns"
% local whole = known(("%s %% %d == 0"):format(extent, name == "a" and tile_m or tile_n)) == 1
% prelude(function()
typedef struct {
  uint put; // Of the item's first run.
  uint wanted; // A bit for each row that exists. To copy the last row again would make all groups queue for it.
  ${name}_row rows[${count}];
} ${name}_loader;

KILN_INLINE void ${name}_start(KILN_PARAMS, product_set which, ${name}_loader *self, int first_row) {
  const uint line = (uint)get_local_id(0) / ${tile.width}, run = (uint)get_local_id(0) % ${tile.width};
  self->put = ${tile.start} + ${name}_place(line, run);
  self->wanted = ${whole and "~0u" or 0};
#pragma unroll
  for (int i = 0; i < ${count}; i++) {
    int row = ${tile.deep and "line + i * " .. down or "(run + i * 8) * " .. lanes};
% if interleaved then
    row = ${require("kernels.tiled.index").interleaved("row")};
% end
    self->rows[i] = ${name}_locate(KILN_ARGS, which, first_row + row, ${tile.deep and 1 or lanes});
    self->wanted |= (uint)(first_row + row < args.${extent}) << i;
  }
}

KILN_INLINE void ${name}_copy(KILN_PARAMS, product_set which, const ${name}_loader *self, uint page, int first_k, bool cached) {
  const uint line = (uint)get_local_id(0) / ${tile.width}, run = (uint)get_local_id(0) % ${tile.width};
#pragma unroll
  for (int i = 0; i < ${tile.panels * passes}; i++) {
    const int panel = i % ${tile.panels}, pass = i / ${tile.panels}, row = ${tile.deep and "pass" or "panel"};
    if (pass == ${tile.lines // down} && line >= ${tile.lines % down}) break;
    const int k = first_k + ${tile.deep and "(run + panel * 8) * " .. lanes or "line + pass * " .. down};
    int at;
    const bool inside = ${name}_find(KILN_ARGS, which, self->rows[row], k, &at) & (self->wanted >> row & 1);
% for _, cache in ipairs({ "ca", "cg" }) do
    if (${cache == "ca" and "cached" or "!cached"})
      __asm__ volatile("{ .reg .pred none; setp.eq.u32 none, %2, 0; cp.async.${cache}.shared.global.L2::128B [%0], [%1], 16, none; }"
        :: "r"(page + self->put + panel * ${tile.lines * 128} + pass * ${threads * 16}),
           "l"((ulong)(args.${object}.GetPtr() + at)), "r"((uint)inside) : "memory");
% end
  }
}

KILN_INLINE void ${name}_fetch(KILN_PARAMS, product_set which, const ${name}_loader *self, uint page, int first_k) {
  if (${cached}) ${name}_copy(KILN_ARGS, which, self, page, first_k, true);
  else ${name}_copy(KILN_ARGS, which, self, page, first_k, false);
}
% end)
