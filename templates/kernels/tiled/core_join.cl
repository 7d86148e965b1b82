% -- The core of product.cl that adds up a parted product. The groups that made a tile's parts share this work.
const int part = which.first_k / args.part_depth;
for (int i = part * ${threads} + lid; i < ${tile_m * tile_n // 4}; i += args.parts * ${threads}) {
  const int row = m0 + i / ${tile_n // 4}, column = n0 + i % ${tile_n // 4} * 4;
  if (row >= args.rows || column >= args.columns) continue;
  const int at = partial_at(KILN_ARGS, which, row, column);
  float4 sum = 0.0f;
#pragma unroll 4
  for (int j = 0; j < args.parts; j++) sum += args.partials.LoadAligned<float4>(j * args.part_length + at);
  store_sums(KILN_ARGS, which, sum, row, column);
}
