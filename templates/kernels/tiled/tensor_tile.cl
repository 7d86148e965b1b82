% -- The tile of the operand `name` in local memory, as tensor cores read it. It has `rows` rows of `lanes`
% -- elements to a 16-byte run, and starts `start` bytes into a page. Defines NAME_loader, which NAME_start
% -- sets to a first row, and NAME_fetch, which fills a page with each tile in turn.
% -- Returns the tile's shape.
% --
% -- A tile is lines of runs: a line for each row if it is `deep`, else for each k. Lines longer than 8 runs are
% -- cut into panels. A run's place is XORed with its line's number, so that 8 lines lie in different banks.
% local deep = of.along ~= "row" or not of.wide
% local lines, runs = deep and rows or tile_k, (deep and tile_k or rows) // lanes
% local tile = { deep = deep, lines = lines, width = math.min(runs, 8), panels = math.max(runs // 8, 1), start = start }
% tile.bytes = lines * runs * 16
% prelude(function()
KILN_INLINE uint ${name}_place(uint line, uint run) {
  return ((run / 8 * ${lines} + line) * ${tile.width} + (run % 8 ^ line / ${8 // tile.width} % ${tile.width})) * 16;
}
% end)
% include(("kernels/tiled/tensor_%s.cl"):format(of.along == "slab" and "slab" or of.wide and "copy" or "gather"),
%   { name = name, object = of.object, along = of.along, tile = tile, lanes = lanes, interleaved = interleaved })
% return tile
