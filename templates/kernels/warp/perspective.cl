% -- As affine.cl. A place at infinity becomes the origin, as in OpenCV.
const ${F} depth = args.wx * across + (args.wy * down + args.w0), scale = depth != 0 ? 1 / depth : 0;
const ${F} from_x = (args.xx * across + (args.xy * down + args.x0)) * scale;
const ${F} from_y = (args.yx * across + (args.yy * down + args.y0)) * scale;
