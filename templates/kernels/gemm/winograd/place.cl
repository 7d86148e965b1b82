% -- Where the tile of that number starts in the output.
const int left = tile % args.tiles_x * args.tile_w, top = tile / args.tiles_x % args.tiles_y * args.tile_h;
const int b = tile / args.tiles_x / args.tiles_y;
