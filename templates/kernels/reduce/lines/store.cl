% -- Stores `count` lanes of a vector of T at a flat index of dst, through the code that is linked to it.
% prelude(function()
void store_dst(KILN_PARAMS, ${T}${lanes} value, int i, int count) {
  if (count >= ${lanes} && args.aligned) {
% if args.dst.linked then
    const int w = i / args.dst.Channels(), h = w / args.dst.Width(), d = h / args.dst.Height();
    args.dst.Linking<${T}>(value, w % args.dst.Width(), h % args.dst.Height(), d % args.dst.Depth(),
        i % args.dst.Channels() / 4, d / args.dst.Depth());
% end
    args.dst.StoreAligned<${T}${lanes}>(value, i);
    return;
  }
  ${T} x[${lanes}];
  vstore${lanes}(value, 0, x);
  for (int k = 0; k < ${lanes}; k++) if (k < count) {
    ${T} element = x[k];
% if args.dst.linked then
    const int w = (i + k) / args.dst.Channels(), h = w / args.dst.Width(), d = h / args.dst.Height();
    args.dst.Linking<${T}>(element, w % args.dst.Width(), h % args.dst.Height(), d % args.dst.Depth(),
        (i + k) % args.dst.Channels(), d / args.dst.Depth());
% end
    args.dst.Store<${T}>(element, i + k);
  }
}
% end)
