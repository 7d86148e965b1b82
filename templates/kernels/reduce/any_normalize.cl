% -- A normalisation in any storage. A work-item folds one line, or a slice of four where the channels
% -- are kept, and then walks it again.
% include("kernels/reduce/any_line.cl")
const int slices = (args.breadth + 3) / 4;
const line_place at = line_start(KILN_ARGS, item / slices * args.breadth + item % slices * 4), extent = line_extent(KILN_ARGS);
const fold_state a = fold_line(KILN_ARGS, at, ${uniform("bit(reduced, 0)")});
const fold_vector factor = fold_factor(KILN_ARGS, a);
for (int b = 0; b < extent.b; b++)
  for (int z = 0; z < extent.z; z++)
    for (int y = 0; y < extent.y; y++)
      for (int x = 0; x < extent.x; x++)
        for (int s = 0; s * 4 < extent.s; s++) {
          float4 value = fold_apply(a, factor, args.src.Read<float>(at.x + x, at.y + y, at.z + z, at.s + s, at.b + b));
% -- The scale and the bias have a value for each element of a line, or for each channel.
% local coordinates = params.affine == "line" and "x, y, z, s, b" or "0, 0, 0, at.s, 0"
% if params.affine then
          if (args.scale.Present()) value *= args.scale.Read<float>(${coordinates});
% end
% if params.biased then
          if (args.bias.Present()) value += args.bias.Read<float>(${coordinates});
% end
          args.dst.Write<float>(value, at.x + x, at.y + y, at.z + z, at.s + s, at.b + b);
        }
