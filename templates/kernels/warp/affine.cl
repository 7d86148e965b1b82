% -- Sets from_x and from_y, the places in src of the pixels `across` and `down` in dst.
const ${F} from_x = args.xx * across + (args.xy * down + args.x0), from_y = args.yx * across + (args.yy * down + args.y0);
