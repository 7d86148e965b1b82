const int y = set % args.b.Height(), z = set / args.b.Height() % args.b.Depth(), b = set / args.b.Height() / args.b.Depth();
if (k < args.reduction && s < args.column_slices) {
    if (args.transpose_b) {
% for j = 0, 3 do
        if (4 * s + ${j} < args.columns) value.s${j} = args.b.ReadPerChannel<float>(4 * s + ${j}, y, z, k, b);
% end
    } else {
        value = args.b.Read<float>(k, y, z, s, b);
    }
}
