const int y = set % args.b.Height(), z = set / args.b.Height() % args.b.Depth(), b = set / args.b.Height() / args.b.Depth();
if (k < args.reduction && s < args.column_slices) {
    if (!args.transpose_b)
        vstore4(args.b.Read<float>(k, y, z, s, b), 0, value);
    else
        for (int j = 0; j < min(4, args.columns - 4 * s); ++j)
            value[j] = args.b.ReadPerChannel<float>(4 * s + j, y, z, k, b);
}
